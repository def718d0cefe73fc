// Package storetest checks that a store does all that oauthas, apikey and
// approval rely on, races included. Every store in Portico passes it. A host
// that writes its own store runs [OAuth], [Keys] or [Approvals] on it:
//
//	func TestStore(t *testing.T) {
//		storetest.Keys(t, func(t *testing.T) apikey.Store { return newEmptyStore(t) })
//	}
package storetest

import "sync"

// racers is how many calls compete in a race.
const racers = 32

// race runs f(0) to f(racers-1) at once and returns their errors.
func race(f func(i int) error) []error {
	errs := make([]error, racers)
	start := make(chan struct{})
	var wg sync.WaitGroup
	for i := range errs {
		wg.Go(func() {
			<-start
			errs[i] = f(i)
		})
	}
	close(start)
	wg.Wait()
	return errs
}
