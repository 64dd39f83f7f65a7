package exchange

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shoaldb/shoal/exec/exectest"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func TestAShuffleAmongManyNodesKeepsToItsBudget(t *testing.T) {
	const nodes, workers, batches = 100, 16, 1000
	task := exectest.NewTask(t, 1<<30)
	task.Env.Settings.PipelineDOP, task.Pool = workers, pipeline.NewPool(workers)
	// A batch has 128 kB, so that they would fill an outbox of full size for each node three times.
	columns, wide := make([]expr.Column, 8), &vector.Batch{Len: noise.Len}
	for i := range columns {
		columns[i], wide.Columns = expr.Column{ID: expr.ColumnID(i + 1), Type: types.Int8}, append(wide.Columns, noise.Columns[0])
	}
	node := &plan.Exchange{Unary: plan.Over(&plan.Values{Output: columns}), Kind: plan.Hash, Keys: []*expr.Expr{columns[0].Ref()}}
	for peer := range plan.Peer(nodes) {
		node.Route, node.Receivers = append(node.Route, peer), append(node.Receivers, peer)
	}
	// Under the simulated clock no reader seems idle just because the machine is busy.
	synctest.Test(t, func(t *testing.T) {
		q := NewQueue(task, spill.Exchange, nodes)
		defer q.Close()
		var received atomic.Int64
		var readers sync.WaitGroup
		for i := range nodes {
			readers.Go(func() {
				err := q.Reader(i).Lend(context.Background(), func(pinned PinnedBatch) error {
					defer pinned.Release()
					time.Sleep(idleAfter / 5)
					received.Add(int64(pinned.Rows.Len))
					return nil
				})
				if err != nil {
					t.Error(err)
				}
			})
		}
		input := exectest.Generated(task, workers, batches, func(int) *vector.Batch { return wide })
		q.End(task.Pool.Do(func() error { return input(q.Sink(node, nodes)) }))
		readers.Wait()
		t.Logf("it held at most %d bytes", task.Account.Peak())
		if received.Load() != batches*vector.BatchSize || task.Account.Peak() > 40<<20 {
			t.Errorf("%d rows arrived, and it held %d bytes", received.Load(), task.Account.Peak())
		}
	})
}
