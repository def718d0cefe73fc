// Package memstore keeps OAuth sessions, API keys and approvals in memory, for tests.
// Everything is lost when the process ends, and replicas share nothing. Use it
// wherever a configuration asks for a Store:
//
//	oauth, err := oauthas.New(oauthas.Config{..., Store: memstore.New()})
package memstore

import "sync"

// Store is an oauthas.Store, an apikey.Store and an approval.Store.
type Store struct {
	mu        sync.RWMutex
	oauth     oauthTables
	keys      keyTable
	approvals approvalTable
}

// New returns an empty store.
func New() *Store {
	return &Store{
		oauth:     newOAuthTables(),
		keys:      keyTable{},
		approvals: approvalTable{},
	}
}
