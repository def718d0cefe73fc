package mcpapi_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestAHostThatHidesItsRoutesIsWarned(t *testing.T) {
	h := newHost(t)
	h.build()
	equal(t, h.logged(), "")
	h.config.Mux = nil
	h.build()
	contains(t, h.logged(), "set Config.Mux", "delete_note")

	h = newHost(t)
	h.config.Mux = nil
	h.catalog.Reserve("DELETE /notes/all")
	h.build()
	equal(t, h.logged(), "")
}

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
