// Package soak puts an endpoint under mixed load, and past each of its limits.
//
// TestSoak runs for a few seconds unless it is told otherwise:
//
//	go test ./soak -run TestSoak -v -timeout 20m -soak 10m
//
// This prints the peak of resident memory under each load, repeated five times:
//
//	go test ./soak -run Resident -v -rounds 5
package soak
