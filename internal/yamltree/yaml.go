// Package yamltree reads YAML into a jsontree. It is a separate package so that the core links no
// YAML library.
package yamltree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/portico/portico/internal/jsontree"
)

// Limits on how far a file's aliases may expand.
const (
	maxAliased  = 2_000_000
	maxExpanded = 64 << 20 // bytes
)

var errAliases = fmt.Errorf("its YAML aliases expand to more than %d values or %d MiB: use fewer",
	maxAliased, maxExpanded>>20)

// Parse is [jsontree.ParseDocument] for one YAML document. An empty one is null.
func Parse(doc []byte) (*jsontree.Node, error) { return parse(doc, false) }

// ToJSON returns one YAML document as JSON. It refuses a repeated key.
func ToJSON(doc []byte) ([]byte, error) {
	root, err := parse(doc, true)
	if err != nil {
		return nil, err
	}
	return root.AppendCompact(nil), nil
}

func parse(doc []byte, strict bool) (*jsontree.Node, error) {
	if hasTooManyNodes(doc) {
		return nil, jsontree.ErrTooManyNodes
	}
	c := converter{anchors: map[*yaml.Node]anchored{}, strict: strict}
	root := jsontree.Node{Kind: jsontree.Null}
	for dec := yaml.NewDecoder(bytes.NewReader(doc)); ; {
		var y yaml.Node
		err := dec.Decode(&y)
		if errors.Is(err, io.EOF) {
			return &root, nil
		}
		if err != nil {
			return nil, fmt.Errorf("invalid YAML: %w", err)
		}
		if len(y.Content) == 0 || y.Content[0].ShortTag() == "!!null" {
			continue // a stray ---
		}
		if root.Kind != jsontree.Null {
			return nil, fmt.Errorf("line %d: there is more than one YAML document: give each a file of its own", y.Line)
		}
		if root, err = c.convert(y.Content[0]); err != nil {
			return nil, err
		}
	}
}

// converter makes a tree of YAML. An alias shares its anchor's nodes, but counts
// as a copy of them, since a walk of the tree visits them again.
type converter struct {
	anchors              map[*yaml.Node]anchored
	values, bytes, alias int
	strict               bool
}

type anchored struct {
	node          jsontree.Node
	values, bytes int
}

func (c *converter) convert(y *yaml.Node) (jsontree.Node, error) {
	if y.Kind == yaml.AliasNode {
		a, ok := c.anchors[y.Alias]
		if !ok {
			return jsontree.Node{}, fmt.Errorf("line %d: the YAML alias *%s contains itself: write its value out",
				y.Line, y.Value)
		}
		c.values, c.alias, c.bytes = c.values+a.values, c.alias+a.values, c.bytes+a.bytes
		if c.alias > maxAliased || c.bytes > maxExpanded {
			return jsontree.Node{}, errAliases
		}
		return a.node, nil
	}
	values, size := c.values, c.bytes
	c.values, c.bytes = values+1, size+len(y.Value)
	var n jsontree.Node
	var err error
	switch y.Kind {
	case yaml.MappingNode:
		n, err = c.mapping(y)
	case yaml.SequenceNode:
		n = jsontree.Node{Kind: jsontree.Array, Items: make([]jsontree.Node, len(y.Content))}
		for i := 0; i < len(y.Content) && err == nil; i++ {
			n.Items[i], err = c.convert(y.Content[i])
		}
	default:
		n = scalar(y)
	}
	if y.Anchor != "" {
		c.anchors[y] = anchored{n, c.values - values, c.bytes - size}
	}
	return n, err
}

func (c *converter) mapping(y *yaml.Node) (jsontree.Node, error) {
	var merged []jsontree.Node
	members := make([]jsontree.Node, 0, len(y.Content)/2)
	for i := 0; i+1 < len(y.Content); i += 2 {
		key, err := c.convert(y.Content[i])
		if err != nil {
			return jsontree.Node{}, err
		}
		value, err := c.convert(y.Content[i+1])
		if err != nil {
			return jsontree.Node{}, err
		}
		switch k := y.Content[i]; {
		case k.Value != "<<" || k.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
			value.Name = k.Value
			if k.Kind == yaml.AliasNode {
				value.Name = key.Text
			}
			members = append(members, value)
		case value.Kind == jsontree.Array: // the earlier of several merged mappings wins
			for _, other := range slices.Backward(value.Items) {
				merged = append(merged, other.Items...)
			}
		default:
			merged = append(merged, value.Items...)
		}
	}
	members = jsontree.LastWins(members)
	if i := slices.IndexFunc(members, func(m jsontree.Node) bool { return m.Repeated }); i >= 0 && c.strict {
		return jsontree.Node{}, fmt.Errorf("line %d: the mapping has the key %q twice: keep one", y.Line,
			members[i].Name)
	}
	if merged != nil {
		members = jsontree.Override(merged, members)
	}
	return jsontree.Node{Kind: jsontree.Object, Items: members}, nil
}

// scalar keeps as text whatever JSON would not read as a number, such as a date
// or 007, since people mean those as they are written.
func scalar(y *yaml.Node) jsontree.Node {
	switch y.ShortTag() {
	case "!!null":
		return jsontree.Node{Kind: jsontree.Null}
	case "!!bool":
		return jsontree.Node{Kind: jsontree.Boolean, Text: strconv.FormatBool(strings.EqualFold(y.Value, "true"))}
	case "!!int", "!!float":
		if jsontree.IsNumber(y.Value) {
			return jsontree.Node{Kind: jsontree.Number, Text: y.Value}
		}
		if f, err := strconv.ParseFloat(y.Value, 64); err == nil && strings.Contains(y.Value, ".") {
			return jsontree.Node{Kind: jsontree.Number, Text: strconv.FormatFloat(f, 'g', -1, 64)}
		}
	}
	return jsontree.Node{Kind: jsontree.String, Text: y.Value}
}

// hasTooManyNodes estimates the number of values from the characters that can
// start one, even those inside text. The YAML library cannot count them without
// building the whole tree.
func hasTooManyNodes(doc []byte) bool {
	count := 0
	for i, c := range doc {
		switch c {
		case ',', '[', '{':
			count++
		case ':', '-', '?':
			if i+1 == len(doc) || doc[i+1] >= 0x80 || strings.IndexByte(" \t\r\n", doc[i+1]) >= 0 {
				count++
			}
		}
	}
	return count > jsontree.MaxNodes
}
