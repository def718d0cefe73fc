package overlay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/text"
)

// markKey is the extension that configures a tool.
const markKey = "x-mcp"

// mergeMark is merge for an x-mcp that the document already has.
func (v *value) mergeMark(update *jsontree.Node) error {
	if shape(v.kind) == single && shape(update.Kind) == single && !strings.EqualFold(update.Text, "auto") {
		v.replace(update)
		return nil
	}
	// x-mcp: false is short for {enabled: false}, so the two forms merge, and no permission is lost.
	long := *longMark(update)
	// "auto" keeps the choice that was made before it.
	long.Items = slices.DeleteFunc(slices.Clone(long.Items), func(m jsontree.Node) bool {
		return strings.EqualFold(m.Name, "enabled") && strings.EqualFold(m.Text, "auto")
	})
	v.replace(longMark(new(v.tree())))
	return v.mergeItems(&long)
}

func longMark(mark *jsontree.Node) *jsontree.Node {
	if !mark.IsScalar() {
		return mark
	}
	enabled := jsontree.Node{Kind: mark.Kind, Name: "enabled", Text: mark.Text}
	return &jsontree.Node{Kind: jsontree.Object, Items: []jsontree.Node{enabled}}
}

// A markCheck looks at what one action has written, for a restriction that would do nothing.
type markCheck struct {
	read, unread *value // one object that was given an x-mcp where it is read, and one where it is not
	fault        error
}

// visit looks at v, into which update has been merged.
func (c *markCheck) visit(v *value, update *jsontree.Node) {
	for m := range update.Members() {
		member := v.member(m.Name)
		if member == nil {
			continue
		}
		if strings.EqualFold(m.Name, markKey) {
			c.visitMarked(v)
			continue
		}
		if name := text.Fold(m.Name); v.isPathOrOperation() && slices.Contains([]string{"xmcp", "xmpc", "mcp"}, name) {
			c.fault = fmt.Errorf("%s is not read; write x-mcp", member.path())
		} else if v.isPathOrOperation() && slices.Contains(restrictions, name) {
			c.fault = fmt.Errorf("%s is not read; put it inside x-mcp", member.path())
		}
		c.visit(member, m)
	}
}

// restrictions are the settings of x-mcp, folded, whose loss would widen a tool.
var restrictions = []string{"enabled", "permissions", "readonly", "destructive", "confirm", "hide", "fix", "pick",
	"require"}

func (c *markCheck) visitMarked(v *value) {
	isParameter := v.member("in") != nil && strings.EqualFold(v.member("in").text, "path") ||
		v.member("$ref") != nil && v.parent != nil && v.parent.name == "parameters"
	if !isParameter && !v.isPathOrOperation() && !v.isInExtension() {
		c.unread = v
		return
	}
	c.read = v
	if len(v.items) == 1 && v.isPathOrOperation() && v.isAdded() {
		c.fault = fmt.Errorf("%s has nothing but x-mcp, so the document lacks it; correct its name", v.path())
	}
}

// err returns what the check found. It allows a wide target such as $..[?@.operationId == 'a'] to
// select a link as well as the operation.
func (c *markCheck) err() error {
	if c.fault != nil || c.read != nil || c.unread == nil {
		return c.fault
	}
	return fmt.Errorf("x-mcp is put on %s, where it is not read; put it on a path or an operation, whose \"hide\" "+
		"takes parameters and members", c.unread.path())
}

func (v *value) isAdded() bool { return v != nil && (v.added || v.parent.isAdded()) }

func (v *value) isPath() bool {
	return v.parent != nil && slices.Contains([]string{"paths", "x-ms-paths", "pathItems"}, v.parent.name)
}

func (v *value) isPathOrOperation() bool {
	return v.isPath() || v.parent != nil && v.kind == jsontree.Object &&
		(v.parent.isPath() || v.parent.name == "additionalOperations")
}

// isInExtension reports whether v lies in an extension of the document, to which a $ref could lead from anywhere.
func (v *value) isInExtension() bool {
	for v.parent != nil && v.parent.parent != nil {
		v = v.parent
	}
	return strings.HasPrefix(v.name, "x-") && v.name != "x-ms-paths"
}
