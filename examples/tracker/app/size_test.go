package app

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// The list is in the model's context for a whole conversation.
func TestTheListOfToolsIsSmall(t *testing.T) {
	a := newApp(t)
	r := httptest.NewRequest(http.MethodPost, endpoint, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Authorization", "Bearer "+a.FirstStart.APIKey)
	w := httptest.NewRecorder()
	a.ServeHTTP(w, r)
	if tools := strings.Count(w.Body.String(), `"inputSchema"`); tools != len(a.Endpoint().Snapshot().Tools) {
		t.Fatalf("%d tools in: %s", tools, w.Body)
	}
	if size := w.Body.Len(); size > 22_000 {
		t.Errorf("the list has %d bytes, and should have at most 22,000", size)
	}
}
