// Package binding checks how Portico reads the bind structs of gin and echo, against those frameworks and
// go-playground/validator themselves.
package binding
