package mcpapi_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

func whoAmI() (*toolcatalog.Catalog, *http.ServeMux) {
	cat, mux := toolcatalog.New(), http.NewServeMux()
	mux.HandleFunc(cat.Toolset("account").HandleFunc("GET /api/me", func(w http.ResponseWriter, r *http.Request) {
		id, _ := caller.FromContext(r.Context())
		fmt.Fprintf(w, `{"user":%q,"authorization":%q}`, id.User, r.Header.Get("Authorization"))
	}, toolcatalog.Tool{Name: "get_me", Description: "Returns the signed-in user."}))
	return cat, mux
}

func checkToken(_ context.Context, token string) (caller.Identity, error) {
	if token != "secret" {
		return caller.Identity{}, caller.Refuse("the token is unknown")
	}
	return caller.Identity{User: "user-1", Permissions: []string{caller.All}, CanWrite: true}, nil
}

// printCall calls get_me and prints the structured result, or the status.
func printCall(handler http.Handler, url string) {
	r := httptest.NewRequest(http.MethodPost, url, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get_me"}}`))
	r.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer secret"}}
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, r)
	body, _ := io.ReadAll(w.Body)
	_, structured, _ := strings.Cut(string(body), `"structuredContent":`)
	fmt.Println(w.Code, strings.TrimSuffix(structured, "}}"))
}

func Example() {
	cat, api := whoAmI()

	srv, err := mcpapi.New(mcpapi.Config{
		Name:      "tracker",
		PublicURL: "https://tracker.example.com",
		Catalog:   cat,
		API:       api, // the whole chain, middleware included
		Auth:      []caller.Authenticator{caller.Bearer(checkToken)},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer srv.Close()
	handler := srv.Wrap(api)

	printCall(handler, "https://tracker.example.com/mcp")
	// Output: 200 {"user":"user-1","authorization":""}
}

// The API's own token reaches it as it came, so its middleware needs no change.
func Example_forward() {
	cat, api := whoAmI()

	auth := caller.Forward(caller.Bearer(checkToken))

	srv, err := mcpapi.New(mcpapi.Config{Name: "tracker", PublicURL: "https://tracker.example.com", Catalog: cat, API: api, Auth: []caller.Authenticator{auth}})
	if err != nil {
		log.Fatal(err)
	}
	printCall(srv, "https://tracker.example.com/mcp")
	// Output: 200 {"user":"user-1","authorization":"Bearer secret"}
}

func Example_tenants() {
	cat, api := whoAmI()
	tenantByHost := map[string]string{"a.example.com": "a", "b.example.com": "b"}
	auth := caller.Bearer(func(context.Context, string) (caller.Identity, error) {
		return caller.Identity{User: "user-1", Tenant: "a"}, nil
	})

	tenants := func(r *http.Request) (publicURL, tenant string, err error) {
		host := strings.ToLower(r.Host)
		if tenant, ok := tenantByHost[host]; ok {
			return "https://" + host, tenant, nil
		}
		return "", "", nil // 404
	}

	srv, err := mcpapi.New(mcpapi.Config{Name: "tracker", Tenants: tenants, Catalog: cat, API: api, Auth: []caller.Authenticator{auth}})
	if err != nil {
		log.Fatal(err)
	}
	for _, host := range []string{"a", "b", "c"} {
		w := httptest.NewRecorder()
		r := httptest.NewRequest(http.MethodPost, "https://"+host+".example.com/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
		r.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer secret"}}
		srv.ServeHTTP(w, r)
		fmt.Println(host, w.Code)
	}
	// Output:
	// a 200
	// b 401
	// c 404
}

func Example_audit() {
	cat, api := whoAmI()
	config := mcpapi.Config{Name: "tracker", PublicURL: "https://tracker.example.com", Catalog: cat, API: api, Auth: []caller.Authenticator{caller.Bearer(checkToken)}}

	config.Audit = func(ctx context.Context, call mcpapi.Call) {
		slog.InfoContext(ctx, "tool call", "tool", call.Tool, "outcome", call.Outcome,
			"user", call.Caller.User, "client", call.Caller.Client, "key", call.Caller.Key)
	}

	srv, err := mcpapi.New(config)
	if err != nil {
		log.Fatal(err)
	}
	printCall(srv, "https://tracker.example.com/mcp")
	// Output: 200 {"user":"user-1","authorization":""}
}
