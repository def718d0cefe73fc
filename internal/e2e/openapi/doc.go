// Package openapi tests tools from OpenAPI documents end to end: against an
// independent validator, and on hosts that generate their own documents.
package openapi
