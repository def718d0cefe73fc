package oauthas_test

import "sync"

func together(n int, f func(i int) reply) []reply {
	replies := make([]reply, n)
	start := make(chan struct{})
	var wg sync.WaitGroup
	for i := range replies {
		wg.Go(func() {
			<-start
			replies[i] = f(i)
		})
	}
	close(start)
	wg.Wait()
	return replies
}
