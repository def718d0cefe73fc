package apidoc

import (
	"fmt"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/text"
)

// markOf returns the first x-mcp extension of these nodes, in any letter case, or nil.
func markOf(holders ...*node) *node {
	for _, holder := range holders {
		if n := memberInAnyCase(holder, "x-mcp"); n != nil {
			return n
		}
	}
	return nil
}

func memberInAnyCase(object *node, name string) *node {
	for n := range object.Members() {
		if strings.EqualFold(n.Name, name) {
			return n
		}
	}
	return nil
}

// setting returns the JSON of one key in the x-mcp of holder, without quotes around it and in lower case, or "".
func setting(holder *node, key string) string {
	n := markOf(holder)
	if key != "enabled" || n.Is(jsontree.Object) {
		n = memberInAnyCase(n, key)
	}
	if n == nil {
		return ""
	}
	return strings.ToLower(strings.Trim(string(n.AppendCompact(nil)), `"`))
}

func isOff(holder *node) bool {
	enabled := setting(holder, "enabled")
	return enabled == "false" || enabled == "no"
}

// checkPathMarks refuses a restriction that an overlay puts on a path if an operation's own mark would override
// it, unless an overlay asked for that.
func (d *Document) checkPathMarks() error {
	before := map[string]*Operation{}
	for _, op := range d.original {
		before[op.Pointer] = op
	}
	var faults startup.Faults
	for _, op := range d.Operations() {
		old, ok := before[op.Pointer]
		if !ok || markOf(op.item) == nil || markOf(op.node) == nil {
			continue
		}
		fault := func(reason string) { faults.Add(text.Error(fmt.Errorf("%s %s: %s", op.Method, op.Path, reason))) }
		onPath := func(key string) bool { return setting(op.item, key) != setting(old.item, key) }
		onOperation := func(key string) bool { return setting(op.node, key) != setting(old.node, key) }

		exposes := isOff(op.item) && !isOff(op.node) && setting(op.node, "enabled") != "auto"
		if exposes && !onOperation("enabled") && (onPath("enabled") || markOf(old.node) == nil) {
			fault("its path is marked x-mcp: false, but its own x-mcp exposes it; give that enabled: false, or true")
		}
		for _, key := range []string{"permissions", "readOnly", "destructive", "confirm", "hide", "pick", "require"} {
			own, shared := setting(op.node, key), setting(op.item, key)
			if onPath(key) && !onOperation(key) && own != "" && shared != "" && own != shared {
				fault(fmt.Sprintf("its own %q overrides what an overlay gives its path; aim at the operation", key))
			}
		}
	}
	return faults.Err()
}
