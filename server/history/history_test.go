package history

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

// node is a history under a simulated clock, over a store that counts its requests.
type node struct {
	*History
	t                         *testing.T
	memory                    objecttest.Memory
	writes, others, retention atomic.Int64
	fault                     atomic.Int64
	statements                int
}

func withNode(t *testing.T, test func(*node)) {
	synctest.Test(t, func(t *testing.T) {
		n := &node{t: t}
		n.retention.Store(int64(7 * 24 * time.Hour))
		store := objecttest.Faulty{Store: &n.memory, Decide: func(verb objecttest.Verb, _ string) objecttest.Fault {
			if verb != objecttest.Put {
				n.others.Add(1)
				return objecttest.None
			}
			n.writes.Add(1)
			return objecttest.Fault(n.fault.Load())
		}}
		n.History = Start(Config{
			Store: store, Run: "abcdefgh", Logger: slog.New(slog.DiscardHandler),
			Retention: func() time.Duration { return time.Duration(n.retention.Load()) }, Sweeps: func(context.Context) bool { return true },
		})
		defer n.Close()
		time.Sleep(time.Second) // off the ticks
		test(n)
	})
}

func (n *node) run(text string, took time.Duration) (id string) {
	n.statements++
	id = fmt.Sprint("abcdefgh-", n.statements)
	n.Add(&querylog.Record{ID: id, Text: text, State: querylog.Finished, Started: time.Now().Add(-took), Duration: took})
	return id
}

func (n *node) read() *Reader { return Must(n.Read(Ctx, Must(n.Unwritten()))) }

func (n *node) objects() []object.Info { return Must(n.memory.List(Ctx, "", "")) }

func everything(*querylog.Record) bool { return true }

func (n *node) expect(statements int) {
	n.t.Helper()
	if got := len(Must(n.read().Search(Ctx, Search{Accept: everything, Limit: math.MaxInt}))); got != statements {
		n.t.Errorf("it has %d statements, want %d", got, statements)
	}
}

func TestAQuietHourIsOneObjectAndAnIdleOneIsNoWrite(t *testing.T) {
	withNode(t, func(n *node) {
		for range 59 {
			n.run("SELECT 1", 0)
			n.run("SELECT 2", 0)
			time.Sleep(time.Minute)
		}
		if len(n.objects()) != 1 || n.writes.Load() != 59 {
			t.Errorf("%d writes made %v", n.writes.Load(), n.objects())
		}
		n.others.Store(0)
		time.Sleep(10 * time.Hour)
		if n.writes.Load() != 59 || n.others.Load() > 10 {
			t.Errorf("in ten idle hours it made %d writes and %d other requests", n.writes.Load()-59, n.others.Load())
		}
		n.expect(118)
	})
}

func TestEachStatementIsReadOnceWhateverBecomesOfWrites(t *testing.T) {
	withNode(t, func(n *node) {
		for i := range 30 {
			n.fault.Store(int64([]objecttest.Fault{objecttest.LoseReply, objecttest.Fail, objecttest.None}[i%3]))
			id := n.run("SELECT 1", 0)
			n.expect(i + 1)
			time.Sleep(25 * time.Minute)
			n.expect(i + 1)
			if Must(n.read().Find(Ctx, id)) == nil {
				t.Errorf("%s is not found", id)
			}
		}
		if stored := Must(Must(n.Read(Ctx)).Search(Ctx, Search{Accept: everything, Limit: 99})); len(stored) != 30 {
			t.Errorf("the store has %d statements", len(stored))
		}
	})
}

func TestAFloodIsCountedAndCrowdsOutNothingSlow(t *testing.T) {
	withNode(t, func(n *node) {
		const flood = 20000
		for i := range flood {
			n.run(fmt.Sprint("SELECT ", i), time.Duration(1+2*(i%2))*time.Millisecond)
			if i == 1000 {
				time.Sleep(flushInterval)
			}
		}
		slow := n.run("SELECT slow", time.Second)
		reader := n.read()
		if first := Must(reader.Search(Ctx, Search{Accept: everything, Slowest: true, Limit: 1})); first[0].ID != slow || n.Dropped.Load() == 0 {
			t.Errorf("the slowest is %v, and %d were dropped", first, n.Dropped.Load())
		}
		totals, _, err := reader.Totals(Ctx)
		Check(err)
		if all := totals[0]; all.Text != "SELECT $1" || all.Calls != flood || all.Mean() != 2 || all.Least != 1 || all.Most != 3 || math.Abs(all.Deviation()-1) > 1e-9 {
			t.Errorf("the total is %+v", all)
		}
	})
}

func TestRetention(t *testing.T) {
	withNode(t, func(n *node) {
		n.retention.Store(int64(20 * time.Minute))
		for range 120 {
			time.Sleep(time.Minute)
			n.run("SELECT 1", 0)
		}
		time.Sleep(30 * time.Second)
		n.expect(20)
		if objects := n.objects(); len(objects) > 6 {
			t.Errorf("the store has %v", objects)
		}
		n.retention.Store(0)
		n.expect(0)
		time.Sleep(2 * flushInterval)
		if objects := n.objects(); len(objects) > 0 {
			t.Errorf("the store has %v", objects)
		}
		n.retention.Store(int64(time.Hour))
		n.run("SELECT 1", 0)
		time.Sleep(2 * flushInterval)
		n.expect(1)
	})
}
