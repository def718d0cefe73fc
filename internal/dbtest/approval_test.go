package dbtest

import (
	"testing"

	"github.com/portico/portico/approval"
	"github.com/portico/portico/store/sqlstore"
	"github.com/portico/portico/store/storetest"
)

func TestApprovals(t *testing.T) {
	eachDatabase(t, func(t *testing.T, open func(*testing.T) *sqlstore.Store) {
		storetest.Approvals(t, func(t *testing.T) approval.Store { return open(t) })
	})
}
