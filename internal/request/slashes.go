package request

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/tool"
)

// Slashes says how the slashes in a path parameter's value are sent: as its source says, or else as %2F if its schema
// shows one.
func Slashes(p *tool.Param) route.Slashes {
	if p.Slashes == route.SlashesUnsaid && p.Schema.ShowsSlash() {
		return route.SlashesEncoded
	}
	return p.Slashes
}

// slashRemedy tells the host how to let p take slashes.
func slashRemedy(t *tool.Tool, p *tool.Param) string {
	if t.Documented {
		return fmt.Sprintf(`if the API takes slashes in %s of %s %s, add "x-mcp: {slashes: true}" to that parameter: `+
			`"portico lint --suggest" prints an overlay for such parameters, and --overlay applies it`,
			p.Name, t.Method, t.Path)
	}
	return fmt.Sprintf(`if the handler of %s %s takes %%2F in %s, tag the field path:"%[3]s,slashes"; if the router's `+
		`wildcard takes several segments, write it as {%[3]s...} or tag the field path:"%[3]s,segments"`,
		t.Method, t.Path, p.Name)
}

// A remediable is a refusal that the host could prevent. Its text is still the one for the model.
type remediable struct {
	error
	remedy string
}

func (r remediable) Unwrap() error { return r.error }

func withRemedy(err error, remedy string) error {
	if remedy == "" {
		return err
	}
	return remediable{err, remedy}
}

// LogRemedy tells the host how to allow what [Builder.Build] refused with err, if there is a way.
func LogRemedy(ctx context.Context, log *slog.Logger, toolName string, err error) {
	if r, ok := errors.AsType[remediable](err); ok {
		log.WarnContext(ctx, "a path value was refused for its slash", "tool", toolName, "remedy", r.remedy)
	}
}
