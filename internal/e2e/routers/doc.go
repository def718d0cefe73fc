// Package routers tests that a tool call reaches the same handler with the same
// values as a direct request, on ServeMux, chi, gin and echo.
package routers
