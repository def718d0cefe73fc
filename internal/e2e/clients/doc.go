// Package clients tests the tracker with the official Go and TypeScript SDK
// clients, and with a real browser for the person who signs in.
//
// Set PORTICO_SCREENSHOTS to a folder to keep pictures of the pages.
package clients
