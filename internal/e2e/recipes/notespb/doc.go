// Package notespb is a gRPC service, with the gateway and the document that grpc-gateway generates for it.
package notespb

import _ "embed" // for Swagger

//go:generate protoc --go_out=paths=source_relative:. --go-grpc_out=paths=source_relative:. notes.proto
//go:generate protoc --grpc-gateway_out=paths=source_relative,grpc_api_configuration=routes.yaml:. notes.proto
//go:generate protoc --openapiv2_out=grpc_api_configuration=routes.yaml,simple_operation_ids=true:. notes.proto

// Swagger is the gateway's document.
//
//go:embed notes.swagger.json
var Swagger []byte
