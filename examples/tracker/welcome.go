package main

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/portico/portico/examples/tracker/app"
)

// welcome prints the credentials, and how to use them.
func welcome(out io.Writer, url string, first *app.Credentials) {
	if first.APIKey == "" {
		for _, user := range slices.Sorted(maps.Keys(first.Passwords)) {
			fmt.Fprintf(out, "The logins, apps and keys of %s have ended. The new password, shown only now, is %s\n",
				user, first.Passwords[user])
		}
		return
	}
	fmt.Fprintf(out,
		"This is the first start. The passwords and the key are shown only now.\n\nSign in at %s as one of:\n", url)
	for _, user := range slices.Sorted(maps.Keys(first.Passwords)) {
		fmt.Fprintf(out, "  %-10s %s\n", user, first.Passwords[user])
	}
	fmt.Fprintf(out, `
API key: %[2]s

Claude Code:
  claude mcp add --transport http tracker %[1]s/mcp --header "X-API-Key: %[2]s"

Cursor (.cursor/mcp.json), and most other clients:
  {"mcpServers": {"tracker": {"type": "http", "url": "%[1]s/mcp", "headers": {"X-API-Key": "%[2]s"}}}}

Leave the header out, and the client has you sign in with a browser instead.
See your connected apps and keys, and the settings for other clients, at %[1]s/account

`, url, first.APIKey)
}
