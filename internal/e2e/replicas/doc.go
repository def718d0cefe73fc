// Package replicas runs two processes of the example tracker on one PostgreSQL
// and one Redis, behind a round-robin proxy and behind nginx.
package replicas
