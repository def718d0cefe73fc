// Package portico gives an existing net/http API a production MCP endpoint.
//
// A host describes some of its routes as tools. A call then becomes an HTTP
// request through the host's whole handler chain, in process and as the real
// user, so the API's permissions, validation and audit apply to it.
//
// [New] takes each setting once, and returns the handler to serve:
//
//	srv, err := portico.New(portico.Config{
//		Name: "Tracker", PublicURL: "https://tracker.example.com", Catalog: catalog, API: api,
//		Store: store, Secrets: secrets, Directory: users, SignedIn: signedIn, LoginURL: "/login",
//		OAuth: &oauthas.Config{Registration: true}, Keys: &apikey.Config{},
//	})
//	if err != nil {
//		log.Fatal(err)
//	}
//	defer srv.Close()
//	log.Print(http.ListenAndServe(":8080", srv))
//
// New only composes other packages, each of which also works alone. The endpoint needs three:
//
//   - [github.com/portico/portico/toolcatalog] says what the tools are:
//     annotated handlers and Go functions. Its openapi package makes them from
//     a document instead.
//   - [github.com/portico/portico/caller] says who is calling.
//   - [github.com/portico/portico/mcpapi] serves the endpoint. Its mcptest
//     package is for the host's tests.
//
// The others are optional. A host that uses those three without this package does not compile them:
//
//   - [github.com/portico/portico/oauthas] is an OAuth 2.1 server that MCP
//     clients sign in to, and [github.com/portico/portico/cimd] fetches
//     their metadata documents.
//   - [github.com/portico/portico/apikey] issues revocable keys.
//   - [github.com/portico/portico/approval] lets a person confirm a call.
//   - [github.com/portico/portico/account] serves the page where a user
//     manages connected apps and keys, and [github.com/portico/portico/words]
//     translates the pages.
//   - [github.com/portico/portico/store/sqlstore] keeps sessions, keys and
//     approvals in SQLite or PostgreSQL, and
//     [github.com/portico/portico/store/redisstore] shares a cache and rate
//     limits between replicas.
//   - [github.com/portico/portico/skills] loads guidance for the model, and
//     its skilleval package measures whether that helps.
package portico
