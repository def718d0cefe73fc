package apikey_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/store/memstore"
)

type touchStore struct {
	apikey.Store
	tries atomic.Int32
	hang  bool
}

func (s *touchStore) TouchKey(ctx context.Context, id string, at, stale time.Time) error {
	s.tries.Add(1)
	if s.hang {
		<-ctx.Done()
		return ctx.Err()
	}
	return s.Store.TouchKey(ctx, id, at, stale)
}

func TestLastUseIsWrittenOncePerIntervalAcrossReplicas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &touchStore{Store: memstore.New()}
		replicas := []*apikey.Manager{newManager(t, apikey.Config{Store: store}),
			newManager(t, apikey.Config{Store: store})}
		token, _ := create(t, replicas[0], "user-1", apikey.Spec{})
		start := time.Now()
		for minute := range 12 {
			expect(t, replicas[minute%2], token, accepted)
			synctest.Wait()
			keys, _ := replicas[0].List(as("user-1"))
			if want := start.Add(time.Duration(minute/5*5) * time.Minute); !keys[0].LastUsedAt.Equal(want) {
				t.Errorf("minute %d: last used at %v, want %v", minute, keys[0].LastUsedAt, want)
			}
			time.Sleep(time.Minute)
		}
		if n := store.tries.Load(); n != 3 {
			t.Errorf("%d writes, want 3", n)
		}
	})
}

func TestARefusedRequestIsNoUse(t *testing.T) {
	store, directory := &touchStore{Store: memstore.New()}, staff()
	m := newManager(t, apikey.Config{Store: store, Directory: directory})
	token, _ := create(t, m, "user-1", apikey.Spec{})
	delete(directory, "user-1")
	expect(t, m, token, "the API key's owner is not active")
	m.Close()
	if store.tries.Load() != 0 {
		t.Error("a refused key was noted as used")
	}
}

func TestAHangingWriteHoldsUpNoRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &touchStore{Store: memstore.New(), hang: true}
		m := newManager(t, apikey.Config{Store: store})
		start := time.Now() // the fake clock moves only if a request blocks
		for range 20 {
			token, _ := create(t, m, "user-1", apikey.Spec{})
			for range 3 {
				expect(t, m, token, accepted)
			}
			synctest.Wait()
		}
		if !time.Now().Equal(start) {
			t.Error("a request waited for the write")
		}
		m.Close()
		if store.tries.Load() != 2 {
			t.Errorf("Close waited for %d writes, want the one under way and one more", store.tries.Load())
		}
	})
}
