package doctree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Bounds on what a file's aliases may stand for.
const (
	maxAliased  = 2_000_000
	maxExpanded = 64 << 20 // bytes
)

var errAliases = fmt.Errorf("its YAML aliases expand to more than %d values or %d MiB: use fewer", maxAliased, maxExpanded>>20)

// ParseYAML is [Parse] for one YAML document. An empty one is null.
func ParseYAML(doc []byte) (*Node, error) { return parseYAML(doc, false) }

// YAMLToJSON returns one YAML document as JSON. It refuses a repeated key.
func YAMLToJSON(doc []byte) ([]byte, error) {
	root, err := parseYAML(doc, true)
	if err != nil {
		return nil, err
	}
	return root.AppendJSON(nil), nil
}

func parseYAML(doc []byte, strict bool) (*Node, error) {
	if tooManyInYAML(doc) {
		return nil, ErrTooManyNodes
	}
	c := converter{anchors: map[*yaml.Node]anchored{}, strict: strict}
	root := Node{Kind: Null}
	for dec := yaml.NewDecoder(bytes.NewReader(doc)); ; {
		var y yaml.Node
		err := dec.Decode(&y)
		switch {
		case errors.Is(err, io.EOF):
			return &root, nil
		case err != nil:
			return nil, fmt.Errorf("invalid YAML: %w", err)
		case len(y.Content) == 0 || y.Content[0].ShortTag() == "!!null": // a stray ---
		case root.Kind != Null:
			return nil, fmt.Errorf("line %d: there is more than one YAML document: give each a file of its own", y.Line)
		default:
			if root, err = c.convert(y.Content[0]); err != nil {
				return nil, err
			}
		}
	}
}

// converter makes a tree of YAML. An alias shares its anchor's nodes, but counts
// as a copy of them, since that is what a walk of the tree meets.
type converter struct {
	anchors              map[*yaml.Node]anchored
	values, bytes, alias int
	strict               bool
}

type anchored struct {
	node          Node
	values, bytes int
}

func (c *converter) convert(y *yaml.Node) (Node, error) {
	if y.Kind == yaml.AliasNode {
		a, ok := c.anchors[y.Alias]
		if !ok {
			return Node{}, fmt.Errorf("line %d: the YAML alias *%s contains itself: write its value out", y.Line, y.Value)
		}
		c.values, c.alias, c.bytes = c.values+a.values, c.alias+a.values, c.bytes+a.bytes
		if c.alias > maxAliased || c.bytes > maxExpanded {
			return Node{}, errAliases
		}
		return a.node, nil
	}
	values, size := c.values, c.bytes
	c.values, c.bytes = values+1, size+len(y.Value)
	var n Node
	var err error
	switch y.Kind {
	case yaml.MappingNode:
		n, err = c.mapping(y)
	case yaml.SequenceNode:
		n = Node{Kind: Array, Kids: make([]Node, len(y.Content))}
		for i := 0; i < len(y.Content) && err == nil; i++ {
			n.Kids[i], err = c.convert(y.Content[i])
		}
	default:
		n = scalar(y)
	}
	if y.Anchor != "" {
		c.anchors[y] = anchored{n, c.values - values, c.bytes - size}
	}
	return n, err
}

func (c *converter) mapping(y *yaml.Node) (Node, error) {
	var merged []Node
	members := make([]Node, 0, len(y.Content)/2)
	for i := 0; i+1 < len(y.Content); i += 2 {
		key, err := c.convert(y.Content[i])
		if err != nil {
			return Node{}, err
		}
		value, err := c.convert(y.Content[i+1])
		if err != nil {
			return Node{}, err
		}
		switch k := y.Content[i]; {
		case k.Value != "<<" || k.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
			if value.Key = k.Value; k.Kind == yaml.AliasNode {
				value.Key = key.Text
			}
			members = append(members, value)
		case value.Kind == Array: // the earlier of several merged mappings wins
			for _, other := range slices.Backward(value.Kids) {
				merged = append(merged, other.Kids...)
			}
		default:
			merged = append(merged, value.Kids...)
		}
	}
	members = lastWins(members)
	if i := slices.IndexFunc(members, func(m Node) bool { return m.Repeated }); i >= 0 && c.strict {
		return Node{}, fmt.Errorf("line %d: the mapping has the key %q twice: keep one", y.Line, members[i].Key)
	}
	if merged != nil {
		members = Override(merged, members)
	}
	return Node{Kind: Object, Kids: members}, nil
}

// scalar keeps as text whatever JSON would not read as a number, such as a date
// or 007, since people mean those as they are written.
func scalar(y *yaml.Node) Node {
	switch y.ShortTag() {
	case "!!null":
		return Node{Kind: Null}
	case "!!bool":
		return Node{Kind: Bool, Text: strconv.FormatBool(strings.EqualFold(y.Value, "true"))}
	case "!!int", "!!float":
		if IsNumber(y.Value) {
			return Node{Kind: Number, Text: y.Value}
		}
		if f, err := strconv.ParseFloat(y.Value, 64); err == nil && strings.Contains(y.Value, ".") {
			return Node{Kind: Number, Text: strconv.FormatFloat(f, 'g', -1, 64)}
		}
	}
	return Node{Kind: String, Text: y.Value}
}
