// Package memstore keeps OAuth sessions and API keys in memory, for tests.
// Everything is lost when the process ends, and replicas share nothing.
package memstore

import "sync"

// Store is both an oauthas.Store and an apikey.Store.
type Store struct {
	mu    sync.RWMutex
	oauth oauthTables
	keys  keyTable
}

// New returns an empty store.
func New() *Store {
	return &Store{
		oauth: newOAuthTables(),
		keys:  keyTable{},
	}
}
