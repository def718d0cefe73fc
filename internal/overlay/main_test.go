package overlay

import (
	"flag"
	"testing"
)

// The property tests are seeded; -rapid.seed chooses another run.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}
