package ratelimit

import (
	"strconv"
	"testing"
	"testing/synctest"
	"time"
)

func TestBucketEmptiesAndRefills(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := New()
		for i := range 3 {
			if _, ok := l.Allow(t.Context(), "a", 2, 3); !ok {
				t.Fatalf("call %d of the burst was refused", i)
			}
		}
		wait, ok := l.Allow(t.Context(), "a", 2, 3)
		if ok || wait != 500*time.Millisecond {
			t.Fatalf("past the burst: wait %v, ok %t", wait, ok)
		}
		if _, ok := l.Allow(t.Context(), "b", 2, 3); !ok {
			t.Error("another key was refused")
		}
		time.Sleep(wait)
		if _, ok := l.Allow(t.Context(), "a", 2, 3); !ok {
			t.Error("refused after the wait")
		}
	})
}

func TestMemoryIsBounded(t *testing.T) {
	l := New()
	for i := range MaxKeys + 100 {
		l.Allow(t.Context(), strconv.Itoa(i), 1, 1)
	}
	if l.buckets.Len() != MaxKeys {
		t.Errorf("%d buckets are kept", l.buckets.Len())
	}
}
