package cache

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
)

const megabyte = 1 << 20

// slabs is a cache of megabytes, each marked with its key.
type slabs struct {
	*Map[byte, []byte]
	loads atomic.Int64
}

func newSlabs(budget *memory.Budget) *slabs { return &slabs{Map: NewMap[byte, []byte](New(budget))} }

func (s *slabs) pin(t *testing.T, key byte) *Pin {
	slab, pin, err := s.Get(t.Context(), key, func(account *memory.Account) ([]byte, error) {
		s.loads.Add(1)
		slab := memory.Make[byte](account, megabyte)
		slab[0] = key
		return slab, nil
	})
	if err != nil || slab[0] != key {
		t.Errorf("key %d gave the wrong slab, or %v", key, err)
	}
	return &pin
}

func TestTheLeastRecentlyUsedGoFirst(t *testing.T) {
	budget := memory.NewBudget(4 * megabyte)
	s := newSlabs(budget)
	for _, key := range []byte{1, 2, 3, 1, 4, 1, 3, 4} {
		s.pin(t, key).Release()
	}
	if stats := s.cache.Stats(); s.loads.Load() != 4 || stats.Hits != 4 || stats.Misses != 4 || budget.Used() > 4*megabyte {
		t.Errorf("after %d loads: %+v", s.loads.Load(), stats)
	}
	s.cache.Close()
	if budget.Used() != 0 {
		t.Errorf("closing left %d bytes", budget.Used())
	}
}

func TestScansThatDoNotFitKeepAPartAndGiveWayToNewWork(t *testing.T) {
	s := newSlabs(memory.NewBudget(64 * megabyte))
	defer s.cache.Close()
	scan := func(from, to byte) (loads int64) {
		before := s.loads.Load()
		for key := from; key < to; key++ {
			s.pin(t, key).Release()
		}
		return s.loads.Load() - before
	}
	scan(0, 80)
	for range 5 {
		if loads := scan(0, 80); loads > 40 {
			t.Errorf("a scan of 80 blocks, of which 55 fit, loaded %d", loads)
		}
	}
	scan(100, 130)
	scan(100, 130)
	if loads := scan(100, 130); loads > 5 { // a few ghosts share a place
		t.Errorf("the third scan of 30 other blocks loaded %d", loads)
	}
	scan(130, 250)
	if loads := scan(100, 130); loads > 5 {
		t.Errorf("one long scan has evicted %d of them", loads)
	}
}

func TestAQueryTakesAllButWhatIsPinned(t *testing.T) {
	budget := memory.NewBudget(8 * megabyte)
	s, query := newSlabs(budget), budget.Child("a query", 0)
	held := s.pin(t, 0)
	for key := range byte(5) {
		s.pin(t, key).Release()
	}
	if !query.Fits(6*megabyte) || query.Fits(7*megabyte+1) {
		t.Errorf("the cache holds %d bytes", budget.Used())
	}
	held.Release()
	held.Release()
	if !query.Fits(8 * megabyte) {
		t.Errorf("with nothing pinned, the cache holds %d bytes", budget.Used())
	}
}

func TestCallersThatMissTogetherLoadOnce(t *testing.T) {
	s := newSlabs(memory.NewBudget(64 * megabyte))
	var callers sync.WaitGroup
	for range 16 {
		callers.Go(func() {
			for key := range byte(20) {
				s.pin(t, key).Release()
			}
		})
	}
	callers.Wait()
	if s.loads.Load() != 20 {
		t.Errorf("20 keys took %d loads", s.loads.Load())
	}
}

func TestFailuresAndBypassesKeepNothing(t *testing.T) {
	budget := memory.NewBudget(64 * megabyte)
	s := newSlabs(budget)
	for _, fail := range []func() error{func() error { return context.Canceled }, func() error { panic(errors.New("a bug")) }} {
		err := func() (err error) {
			defer sqlerr.Recover(&err)
			_, _, err = s.Get(t.Context(), 1, func(account *memory.Account) ([]byte, error) { return memory.Make[byte](account, megabyte), fail() })
			return err
		}()
		if err == nil || budget.Used() != 0 {
			t.Errorf("a failed load gave %v and left %d bytes", err, budget.Used())
		}
	}
	_, pin, err := Bypass(s.cache, func(account *memory.Account) ([]byte, error) { return memory.Make[byte](account, megabyte), nil })
	pin.Release()
	if err != nil || budget.Used() != 0 {
		t.Errorf("a bypass gave %v and left %d bytes", err, budget.Used())
	}
	s.pin(t, 1).Release()
}
