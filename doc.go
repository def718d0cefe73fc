// Package portico gives an existing net/http API a production MCP endpoint.
// This package holds no code.
//
// A host describes some of its routes as tools. A call then becomes an HTTP
// request through the host's whole handler chain, in process and as the real
// user, so the API's permissions, validation and audit apply to it.
//
// Most hosts need three packages:
//
//   - [github.com/portico/portico/toolcatalog] says what the tools are:
//     annotated handlers and Go functions. Its openapi package makes them from
//     a document instead.
//   - [github.com/portico/portico/caller] says who is calling.
//   - [github.com/portico/portico/mcpapi] serves the endpoint. Its mcptest
//     package is for the host's tests.
//
// The others compose in, and a host compiles only those that it imports:
//
//   - [github.com/portico/portico/oauthas] is an OAuth 2.1 server that MCP
//     clients sign in to, and [github.com/portico/portico/cimd] fetches
//     their metadata documents.
//   - [github.com/portico/portico/apikey] issues revocable keys.
//   - [github.com/portico/portico/store/sqlstore] keeps both in SQLite or
//     PostgreSQL, and [github.com/portico/portico/store/redisstore] shares
//     a cache and rate limits between replicas.
//   - [github.com/portico/portico/skills] loads guidance for the model, and
//     its skilleval package measures whether that helps.
package portico
