package oauthas

import (
	"context"
	"fmt"
	"time"
)

const (
	purgeBatch = 500
	// purgeDelay keeps a record past its expiry, so that a late replay of a code
	// is still noticed and a replica with a fast clock deletes nothing in use.
	purgeDelay = 10 * time.Minute
)

// Purge deletes every record that expired more than ten minutes ago, and
// returns how many. It is safe on every replica at once. The server also purges
// a little as it works, so a host need not call it.
func (s *Server) Purge(ctx context.Context) (int, error) {
	before, total := time.Now().Add(-purgeDelay), 0
	for {
		n, err := s.config.Store.Purge(ctx, before, purgeBatch)
		total += n
		if err != nil {
			return total, fmt.Errorf("oauthas: purging: %w", err)
		}
		if n < purgeBatch {
			return total, nil
		}
	}
}

// purgeSome is called after each write that adds a record, and every so often deletes a batch of expired ones.
// It deletes faster than records are added, so the tables stay bounded without a goroutine.
func (s *Server) purgeSome(ctx context.Context) {
	due := false
	s.purgeDue.Do(func() { due = true }) // Do holds a lock, so the work is done outside it
	if !due {
		return
	}
	if _, err := s.config.Store.Purge(ctx, time.Now().Add(-purgeDelay), purgeBatch); err != nil {
		s.config.Logger.WarnContext(ctx, "oauthas: expired records could not be purged", "error", err)
	}
}
