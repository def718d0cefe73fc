package memstore_test

import (
	"testing"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/store/memstore"
	"github.com/portico/portico/store/storetest"
)

func TestKeys(t *testing.T) {
	storetest.Keys(t, func(*testing.T) apikey.Store { return memstore.New() })
}
