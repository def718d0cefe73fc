// Command minimal serves one route as an MCP tool, at http://127.0.0.1:8080/mcp.
//
//	export TOKEN=$(openssl rand -hex 16)
//	go run ./examples/minimal
//
// Clients send the token as a Bearer token. Without TOKEN, nobody gets in.
package main
