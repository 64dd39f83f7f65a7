package exec

import (
	"cmp"
	"math/bits"
	"sync"

	"github.com/shoaldb/shoal/exec/aggregate"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// recursion is a running Recursive.
type recursion struct {
	task    *pipeline.Task
	node    *plan.Recursive
	outer   *scope
	spiller *spill.Spiller
	// working holds the last round's rows, and seen those of all rounds if duplicates are dropped.
	working *spill.Buffer
	seen    *aggregate.Set

	// kept has the rows of each scan of a CTE from outside, which can be read from there only once.
	mu   sync.Mutex
	kept map[*plan.SharedScan]*spill.Buffer
}

// runRecursive pushes each round's rows before it starts the next, so that a LIMIT can end an endless query.
func (s *scope) runRecursive(task *pipeline.Task, node *plan.Recursive, out pipeline.Sink) error {
	r := &recursion{task: task, node: node, outer: s, spiller: spill.NewSpiller(task, spill.Multicast), kept: map[*plan.SharedScan]*spill.Buffer{}}
	defer r.spiller.Close()
	defer r.forgoUnread()
	if node.Distinct {
		r.seen = aggregate.NewSet(task, r.spiller, plan.Types(node.Output))
	}
	var worker *pipeline.Worker
	open := func(w *pipeline.Worker) pipeline.LocalSink {
		worker = w
		return out(w)
	}
	return task.Single(open, func(next pipeline.LocalSink) error { return r.run(worker, next) })
}

// run flushes after rounds 1, 2, 4 and so on, and before it fails: a reader beyond an exchange may need no more rows.
func (r *recursion) run(w *pipeline.Worker, next pipeline.LocalSink) error {
	rows, err := r.gather(r.outer.input(r.node.Start, r.task.Stats), r.node)
	for round := uint(1); err == nil; round++ {
		if err := r.advance(rows, next); err != nil || len(r.working.Chunks()) == 0 {
			return err
		}
		if bits.OnesCount(round) == 1 {
			if err := w.Flush(); err != nil {
				return err
			}
		}
		rows, err = r.round()
		r.working.Free()
	}
	return cmp.Or(w.Flush(), err)
}

func (r *recursion) round() (*spill.Buffer, error) {
	s := r.outer.newScope(r, r.node.Step)
	defer func() { _ = r.task.Pool.Block(func() error { s.close(); return nil }) }()
	return r.gather(s.input(r.node.Step, r.task.Stats), r.node)
}

// gather runs an input that has the columns of a node into a buffer.
func (r *recursion) gather(input pipeline.Input, like plan.Node) (*spill.Buffer, error) {
	var mu sync.Mutex
	rows := r.spiller.NewBuffer(plan.Types(like.Columns()))
	localSink := pipeline.Push(func(b *vector.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		rows.Append(b)
		return rows.Relieve()
	})
	err := input(func(*pipeline.Worker) pipeline.LocalSink { return localSink })
	rows.Seal()
	return rows, err
}

// advance makes a round's new rows the working ones, and pushes them.
func (r *recursion) advance(rows *spill.Buffer, next pipeline.LocalSink) (err error) {
	r.working = rows
	if r.seen != nil {
		if r.working, err = r.seen.Add(rows); err != nil {
			return err
		}
	}
	return r.working.Scan(next.Push)
}

// replay runs a SharedScan whose rows come from outside the round.
func (r *recursion) replay(task *pipeline.Task, node *plan.SharedScan, out pipeline.Sink) error {
	if node.Shared == r.node.Shared {
		return selecting(task, node, r.node.Output, out, chunksOf(task, r.working))
	}
	r.mu.Lock()
	rows := r.kept[node]
	r.mu.Unlock()
	if rows == nil {
		var err error
		if rows, err = r.gather(func(out pipeline.Sink) error { return r.outer.readShared(task, node, out) }, node); err != nil {
			return err
		}
		r.mu.Lock()
		r.kept[node] = rows
		r.mu.Unlock()
	}
	return chunksOf(task, rows)(out)
}

func chunksOf(task *pipeline.Task, rows *spill.Buffer) pipeline.Input {
	return func(out pipeline.Sink) error {
		chunks := rows.Chunks()
		return task.Morsels(task.Workers(), len(chunks), out, func(next pipeline.LocalSink) func(int) error {
			var slicer pipeline.Slicer
			return func(i int) error {
				return chunks[i].Read(func(b *vector.Batch) error { return slicer.Push(next, b) })
			}
		})
	}
}

func (r *recursion) forgoUnread() {
	plan.Walk(r.node.Step, func(node plan.Node) {
		if scan, ok := node.(*plan.SharedScan); ok && r.kept[scan] == nil {
			r.outer.forgo(scan)
		}
	})
}
