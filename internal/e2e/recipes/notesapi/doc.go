// Package notesapi is the server that oapi-codegen generates from openapi.yaml.
package notesapi

import _ "embed" // for Document

//go:generate oapi-codegen -package notesapi -generate types,std-http,strict-server -o server.gen.go openapi.yaml

// Document is the file that the server was generated from.
//
//go:embed openapi.yaml
var Document []byte
