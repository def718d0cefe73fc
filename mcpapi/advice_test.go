package mcpapi_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestALoginOrCSRFCheckInTheWayIsPointedOutOnce(t *testing.T) {
	h := newHost(t)
	forbid := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }
	h.handle("GET /private", "read", forbid)
	h.handle("POST /private", "write", forbid)
	c := h.start().connect("admin", "")
	for _, name := range []string{"get_status", "read", "write", "write"} {
		c.call(name, "{}")
	}
	equal(t, strings.Count(h.logged(), "caller.Delegated"), 1)
	contains(t, h.logged(), "tool=write")
}
