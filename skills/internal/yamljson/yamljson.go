// Package yamljson reads a YAML document as JSON.
package yamljson

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Convert returns the one YAML document in text as JSON. An empty document is null.
func Convert(text string) (json.RawMessage, error) {
	dec := yaml.NewDecoder(strings.NewReader(text))
	var root, next yaml.Node
	if err := dec.Decode(&root); errors.Is(err, io.EOF) {
		return json.RawMessage("null"), nil
	} else if err != nil {
		return nil, err
	}
	if err := dec.Decode(&next); !errors.Is(err, io.EOF) {
		return nil, errors.Join(errors.New("more than one YAML document"), err)
	}
	keepText(&root)
	var value any
	if err := root.Decode(&value); err != nil {
		return nil, err
	}
	doc, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("a value has no JSON form: %w", err)
	}
	return doc, nil
}

// keepText makes dates and keys strings, as they were written: JSON has no other form for them.
func keepText(n *yaml.Node) {
	for i, child := range n.Content {
		if child.Kind == yaml.ScalarNode {
			isKey := n.Kind == yaml.MappingNode && i%2 == 0
			if tag := child.ShortTag(); tag == "!!timestamp" || isKey && tag != "!!merge" {
				child.Tag = "!!str"
			}
		}
		keepText(child)
	}
}
