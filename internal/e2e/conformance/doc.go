// Package conformance runs the official MCP conformance suite against mcpapi and
// oauthas. It needs Node 22, and "npm ci" in the folder above.
package conformance
