package sqlstore

import "time"

// SetLockWait shortens the time for which s waits for an SQLite lock.
func (s *Store) SetLockWait(d time.Duration) { s.lockWait = d }
