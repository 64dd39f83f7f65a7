package stream

import (
	"context"
	"slices"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Sequences gives out the values of sequences. A call may wait for the coordinator, or for a commit.
type Sequences interface {
	NextValues(ctx context.Context, sequence catalog.ID, values []int64) error
}

// NextValues is the operator. It holds a morsel's rows, so that one call leases exactly their values and none is wasted.
func NextValues(task *pipeline.Task, node *plan.NextValues, sequences Sequences, input pipeline.Input, out pipeline.Sink) error {
	return input(func(w *pipeline.Worker) pipeline.LocalSink {
		l := &leasingLocalSink{task: task, node: node, sequences: sequences, worker: w, next: out(w)}
		l.rows, l.values = vector.NewTable(plan.Types(node.Input.Columns()), task.Account), vector.NewTable(plan.Types(node.Output), task.Account)
		w.OnMorselEnd(func() error { return l.send(true) })
		return l
	})
}

type leasingLocalSink struct {
	task         *pipeline.Task
	node         *plan.NextValues
	sequences    Sequences
	worker       *pipeline.Worker
	next         pipeline.LocalSink
	rows, values *vector.Table
	slicer       pipeline.Slicer
}

func (l *leasingLocalSink) Push(b *vector.Batch) error {
	const mostRows, shareOfRoom = 1 << 17, 32
	l.rows.Append(b)
	if l.rows.Len < mostRows && int64(l.rows.Size()) < l.task.Account.Room()/shareOfRoom {
		return nil
	}
	return l.send(false)
}

func (l *leasingLocalSink) Close() error {
	if err := l.send(true); err != nil {
		return err
	}
	return l.next.Close()
}

func (l *leasingLocalSink) send(endsMorsel bool) error {
	if l.rows.Len == 0 {
		return nil
	}
	defer l.rows.Reset()
	defer l.values.Reset()
	if err := l.worker.AwaitTurn(l.task); err != nil {
		return err
	}
	if err := l.task.Pool.Block(l.lease); err != nil {
		return err
	}
	if endsMorsel {
		l.worker.PassTurn()
	}
	return l.slicer.Push(l.next, &vector.Batch{Len: l.rows.Len, Columns: slices.Concat(l.rows.Batch().Columns, l.values.Batch().Columns)})
}

func (l *leasingLocalSink) lease() error {
	l.values.Len = l.rows.Len
	for first, id := range l.node.Sequences {
		if slices.Index(l.node.Sequences, id) < first {
			continue
		}
		var columns [][]int64
		for i, other := range l.node.Sequences {
			if other == id {
				columns = append(columns, vector.Extend[int64](l.values.Columns[i], l.rows.Len))
			}
		}
		leased := make([]int64, len(columns)*l.rows.Len)
		if err := l.sequences.NextValues(l.task.Env.Context, id, leased); err != nil {
			return err
		}
		for i, value := range leased {
			columns[i%len(columns)][i/len(columns)] = value
		}
	}
	return nil
}
