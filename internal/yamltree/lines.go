package yamltree

import "go.yaml.in/yaml/v4"

// Lines returns the line on which each element starts, of the list under a key at the top of a YAML or JSON
// document. It returns nil if there is no such list.
func Lines(doc []byte, key string) []int {
	var top map[string]yaml.Node
	if yaml.Unmarshal(doc, &top) != nil {
		return nil
	}
	var lines []int
	for _, element := range top[key].Content {
		lines = append(lines, element.Line)
	}
	return lines
}
