package memstore_test

import (
	"testing"

	"github.com/portico/portico/approval"
	"github.com/portico/portico/store/memstore"
	"github.com/portico/portico/store/storetest"
)

func TestApprovals(t *testing.T) {
	storetest.Approvals(t, func(*testing.T) approval.Store { return memstore.New() })
}
