package memstore_test

import (
	"testing"

	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/memstore"
	"github.com/portico/portico/store/storetest"
)

func TestOAuth(t *testing.T) {
	storetest.OAuth(t, func(*testing.T) oauthas.Store { return memstore.New() })
}
