package mcptest

import (
	"errors"
	"slices"

	"github.com/portico/portico/internal/catalog"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
	"github.com/portico/portico/toolcatalog"
)

// CheckReads calls each read-only tool of the catalogue that the client is shown
// and that needs no arguments. It fails the test if there is no such tool, if a
// call fails, or if a reply breaks the strict form of its declared output,
// required members, enums and bounds included. The schema that clients get is
// looser, so nothing else would show such a difference.
func (c *Client) CheckReads(cat *toolcatalog.Catalog) {
	c.t.Helper()
	set, err := catalog.Of(cat).Resolve()
	if err != nil {
		c.t.Fatal(err)
	}
	shown, called := c.Tools(), 0
	for _, t := range set.Tools {
		needsArguments := slices.ContainsFunc(t.Params, tool.Param.IsNeeded)
		if !t.Hints.ReadOnly || needsArguments || !slices.Contains(shown, t.Name) {
			continue
		}
		called++
		if err := c.checkRead(t); err != nil {
			c.t.Errorf("%s: %v", t.Name, err)
		}
	}
	if called == 0 {
		c.t.Error("the client is shown no read-only tool that needs no arguments, so nothing was checked")
	}
}

func (c *Client) checkRead(t *tool.Tool) error {
	res, err := c.call(t.Name, nil)
	switch {
	case err != nil:
		return err
	case res.IsError:
		return errors.New(text(res))
	case t.Output.Schema == nil:
		return nil
	}
	reply, err := replyOf(res, schema.NewCleaner().Flat(t.Output.Schema).Property("result") != nil)
	if errors.Is(err, errNoJSON) && (t.Output.NoContent || len(t.Output.MediaTypes) > 1) {
		return nil
	}
	if err != nil {
		return err
	}
	return schema.ValidateReply(t.Output.Schema, reply)
}
