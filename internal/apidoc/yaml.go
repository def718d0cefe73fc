package apidoc

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/portico/portico/internal/doctree"
)

// maxAliased bounds the values that a file's aliases may stand for.
const maxAliased = 2_000_000

var errAliases = fmt.Errorf("its YAML aliases expand to more than %d values or %d MiB: use $ref in their place", maxAliased, MaxBytes>>20)

func parseYAML(data []byte) (*node, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal(data, &doc); err != nil {
		return nil, fmt.Errorf("invalid YAML: %w", err)
	}
	if len(doc.Content) == 0 {
		return nil, errors.New("the document is empty")
	}
	c := converter{anchors: map[*yaml.Node]anchored{}}
	root, err := c.convert(doc.Content[0])
	return &root, err
}

// converter makes a tree of YAML. An alias shares its anchor's nodes, but counts
// as a copy of them, since that is what a walk of the tree meets.
type converter struct {
	anchors              map[*yaml.Node]anchored
	values, bytes, alias int
}

type anchored struct {
	node          node
	values, bytes int
}

func (c *converter) convert(y *yaml.Node) (node, error) {
	if y.Kind == yaml.AliasNode {
		a, ok := c.anchors[y.Alias]
		if !ok {
			return node{}, fmt.Errorf("line %d: the YAML alias *%s contains itself: use $ref in its place", y.Line, y.Value)
		}
		c.values, c.alias, c.bytes = c.values+a.values, c.alias+a.values, c.bytes+a.bytes
		if c.alias > maxAliased || c.bytes > MaxBytes {
			return node{}, errAliases
		}
		return a.node, nil
	}
	values, bytes := c.values, c.bytes
	if c.values, c.bytes = values+1, bytes+len(y.Value); c.values > 2*doctree.MaxNodes { // keys count too
		return node{}, doctree.ErrTooManyNodes
	}
	var n node
	var err error
	switch y.Kind {
	case yaml.MappingNode:
		n, err = c.mapping(y)
	case yaml.SequenceNode:
		n = node{Kind: doctree.Array, Kids: make([]node, len(y.Content))}
		for i := 0; i < len(y.Content) && err == nil; i++ {
			n.Kids[i], err = c.convert(y.Content[i])
		}
	default:
		n = scalar(y)
	}
	if y.Anchor != "" {
		c.anchors[y] = anchored{n, c.values - values, c.bytes - bytes}
	}
	return n, err
}

func (c *converter) mapping(y *yaml.Node) (node, error) {
	var merged []node
	members := make([]node, 0, len(y.Content)/2)
	for i := 0; i+1 < len(y.Content); i += 2 {
		key, err := c.convert(y.Content[i])
		if err != nil {
			return node{}, err
		}
		value, err := c.convert(y.Content[i+1])
		if err != nil {
			return node{}, err
		}
		switch k := y.Content[i]; {
		case k.Value != "<<" || k.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
			if value.Key = k.Value; k.Kind == yaml.AliasNode {
				value.Key = key.Text
			}
			members = append(members, value)
		case value.Kind == doctree.Array: // the earlier of several merged mappings wins
			for _, other := range slices.Backward(value.Kids) {
				merged = append(merged, other.Kids...)
			}
		default:
			merged = append(merged, value.Kids...)
		}
	}
	if merged != nil {
		members = append(merged, members...)
	}
	return node{Kind: doctree.Object, Kids: doctree.LastWins(members)}, nil
}

// scalar keeps as text whatever JSON would not read as a number, such as a date
// or 007, since an API document means those as they are written.
func scalar(y *yaml.Node) node {
	switch y.ShortTag() {
	case "!!null":
		return node{Kind: doctree.Null}
	case "!!bool":
		return node{Kind: doctree.Bool, Text: strconv.FormatBool(strings.EqualFold(y.Value, "true"))}
	case "!!int", "!!float":
		if doctree.IsNumber(y.Value) {
			return node{Kind: doctree.Number, Text: y.Value}
		}
		if f, err := strconv.ParseFloat(y.Value, 64); err == nil && strings.Contains(y.Value, ".") {
			return node{Kind: doctree.Number, Text: strconv.FormatFloat(f, 'g', -1, 64)}
		}
	}
	return node{Kind: doctree.String, Text: y.Value}
}
