package result

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/portico/portico/internal/text"
)

// Limits on a note about fields that match nothing.
const (
	maxMisses    = 10
	maxKeysBytes = 1000
)

// paths returns the call's fields. It takes "id,title" and "items[].id" too.
func (c *call) paths() []string {
	raw := c.args[fieldsArg]
	if !c.hasFields || raw == nil {
		return nil
	}
	var given, paths []string
	_ = json.Unmarshal(raw, &given) // the binder has checked it
	for _, list := range given {
		for path := range strings.SplitSeq(list, ",") {
			path = strings.TrimPrefix(strings.ReplaceAll(strings.TrimSpace(path), "[]", ""), ".")
			if path != "" {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// narrow applies paths to doc. A model that saw the reply under a key may start
// its paths with that key.
func (c *call) narrow(doc []byte, paths []string, under string) []byte {
	narrowed, misses := selectFields(nil, doc, paths)
	retry := map[string]string{}
	for _, miss := range misses {
		if under == "" || miss.Under != "" {
			continue
		}
		if miss.Path == under {
			return doc
		}
		if path, ok := strings.CutPrefix(miss.Path, under+"."); ok {
			retry[miss.Path] = path
		}
	}
	if len(retry) > 0 {
		for i, path := range paths {
			if shorter, ok := retry[path]; ok {
				paths[i] = shorter
			}
		}
		narrowed, misses = selectFields(narrowed, doc, paths)
	}
	c.reportMisses(misses)
	return narrowed
}

func (c *call) reportMisses(misses []fieldMiss) {
	listed := map[string]bool{}
	for _, miss := range misses[:min(len(misses), maxMisses)] {
		c.info.add(fmt.Sprintf("Field %q matches nothing.", text.Clip(miss.Path, maxNameBytes)))
		if !listed[miss.Under] {
			listed[miss.Under] = true
			c.info.add(listKeys(miss))
		}
	}
	if len(misses) > maxMisses {
		c.info.add(fmt.Sprintf("%d more fields match nothing.", len(misses)-maxMisses))
	}
}

func listKeys(miss fieldMiss) string {
	place := "The reply"
	if miss.Under != "" {
		place = strconv.Quote(text.Clip(miss.Under, maxNameBytes))
	}
	if len(miss.Keys) == 0 {
		return place + " has no keys."
	}
	keys := text.Clip(strings.Join(miss.Keys, ", "), maxKeysBytes)
	if miss.MoreKeys {
		keys += " and more"
	}
	return place + " has the keys: " + keys + "."
}
