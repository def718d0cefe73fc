// Package adoption holds three apps that were written without Portico, each in
// its app.go, and what it takes to add Portico to them, in its portico.go.
package adoption
