package dispatch

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"
)

func TestARequestsContextActsAsWithCancelDoes(t *testing.T) {
	// observe takes steps in a seeded order, and returns all that a handler could see on the way.
	observe := func(seed uint64, derive func(context.Context) (context.Context, func())) (seen string) {
		parent, release := context.WithTimeout(context.WithValue(context.Background(), t, "value"), time.Second)
		defer release()
		ctx, cancel := derive(parent)
		watched := []context.Context{ctx}
		random := rand.New(rand.NewPCG(seed, 0))
		for range 5 {
			switch random.IntN(4) {
			case 0:
				cancel()
			case 1:
				time.Sleep(2 * time.Second)
			case 2:
				child, stop := context.WithCancel(ctx)
				defer stop()
				watched = append(watched, child)
			case 3:
				select {
				case <-ctx.Done():
					seen += "done "
				default:
				}
			}
			for _, c := range watched {
				seen += fmt.Sprintln(c.Err(), context.Cause(c) != nil, c.Value(t))
			}
		}
		return seen
	}
	synctest.Test(t, func(t *testing.T) {
		for seed := range uint64(300) {
			want := observe(seed, func(parent context.Context) (context.Context, func()) {
				return context.WithCancel(parent)
			})
			got := observe(seed, func(parent context.Context) (context.Context, func()) {
				c := &requestContext{Context: parent}
				return c, c.cancel
			})
			if got != want {
				t.Fatalf("seed %d gives\n%s\nwant\n%s", seed, got, want)
			}
		}
	})
}
