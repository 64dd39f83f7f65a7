package txn_test

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

const trip = 30 * time.Millisecond

// during has some clients each repeat something for a time, and returns how often they did in all.
func during(period time.Duration, clients int, once func(client int)) int64 {
	var count atomic.Int64
	var running sync.WaitGroup
	end := time.Now().Add(period)
	for client := range clients {
		running.Go(func() {
			time.Sleep(rand.N(trip))
			for ; time.Now().Before(end); count.Add(1) {
				once(client)
			}
		})
	}
	running.Wait()
	return count.Load()
}

// The clock is simulated, so the rates count round trips, and do not depend on the machine.
func TestReadersShareProbesAndSeeEveryAcknowledgedCommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var requests, acknowledged atomic.Int64
		store := objecttest.Distant(&objecttest.Memory{}, trip)
		writer, reader := Open(t, store), Open(t, counted(store, &requests))
		Check(Commit(writer, Create("t")))
		read := func(int) {
			atLeast := acknowledged.Load()
			tx := Begin(reader)
			defer tx.Rollback()
			if rows := tx.Contents(IDOf(tx, "t")).Rows; rows < atLeast {
				t.Errorf("a reader sees %d rows of %d", rows, atLeast)
			}
		}
		alone := during(3*time.Second, 64, read)
		var writing sync.WaitGroup
		writing.Go(func() {
			during(3*time.Second, 8, func(int) {
				Check(Commit(writer, Insert("t", 1)))
				acknowledged.Add(1)
			})
		})
		beside := during(3*time.Second, 64, read)
		writing.Wait()
		t.Logf("%d reads alone and %d beside writers, with %d requests", alone, beside, requests.Load())
		if beside < alone*8/10 || requests.Load() > (alone+beside)/4 {
			t.Fail()
		}
	})
}

func TestACanceledStatementDoesNotFailThoseThatShareItsProbe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := Open(t, cancelable{objecttest.Distant(&objecttest.Memory{}, trip)})
		during(time.Second, 16, func(client int) {
			if client%2 == 0 {
				Must(m.Latest(Ctx))
				return
			}
			ctx, cancel := context.WithTimeout(Ctx, trip/3)
			defer cancel()
			if _, err := m.Latest(ctx); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("a canceled probe gave %v", err)
			}
		})
	})
}

// cancelable is a store whose reads fail if their context has ended by the time that they return.
type cancelable struct{ object.Store }

func (c cancelable) Get(ctx context.Context, name string) ([]byte, error) {
	content, err := c.Store.Get(ctx, name)
	return content, cmp.Or(ctx.Err(), err)
}
