package dbtest

import (
	"testing"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/store/sqlstore"
	"github.com/portico/portico/store/storetest"
)

func TestKeys(t *testing.T) {
	eachDatabase(t, func(t *testing.T, open func(*testing.T) *sqlstore.Store) {
		storetest.Keys(t, func(t *testing.T) apikey.Store { return open(t) })
	})
}
