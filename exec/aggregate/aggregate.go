// Package aggregate is the Aggregate operator: GROUP BY, DISTINCT and set operations.
//
// It is two-phase hash aggregation with radix partitioning.
// Each worker aggregates into a table of its own that is small enough to stay in
// cache. When that fills, its groups are scattered by hash into partitions, which
// spill if they must. At the end the partitions are merged, each by one worker;
// if no table has filled, only the groups that several may have take that way.
// If the table stops reducing its input, rows go to the partitions without it,
// as do all the rows of aggregates that cannot be merged.
package aggregate

import (
	"sync"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Run is the operator.
func Run(task *pipeline.Task, node *plan.Aggregate, input pipeline.Input, out pipeline.Sink) error {
	class := spill.Distinct
	if node.Role == plan.GroupBy {
		class = spill.Aggregate
	}
	a := &aggregation{task: task, node: node, out: out, spiller: spill.NewSpiller(task, class)}
	defer a.spiller.Close()
	a.first = shape{input: node.Input.Columns(), keys: node.Keys, calls: node.Calls}
	if !node.Mergeable() {
		a.last = a.first
		return a.runUnmerged(input)
	}
	a.last = a.first.merging(node.Columns())
	if err := input(a.openLocalSink); err != nil {
		return err
	}
	return a.finish()
}

type aggregation struct {
	task    *pipeline.Task
	node    *plan.Aggregate
	out     pipeline.Sink
	spiller *spill.Spiller
	// first reads the input, and last reads the partitions.
	first, last shape

	mu         sync.Mutex
	localSinks []*localSink
}

func (a *aggregation) newPartitions() *spill.Partitions {
	keys := a.last.keyPositions()
	if len(a.node.Seeds) > 0 && !a.node.Mergeable() {
		keys = nil // a seed could not tell which partition has its rows
	}
	return a.spiller.NewPartitions(plan.Types(a.last.input), keys)
}

func (a *aggregation) register(l *localSink) *localSink {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.localSinks = append(a.localSinks, l)
	return l
}

// finish merges what the local sinks hold.
func (a *aggregation) finish() error {
	if len(a.localSinks) == 0 {
		a.register(&localSink{aggregation: a, table: newTable(a.task, a.first)})
	}
	a.localSinks[0].table.seed(a.node.Keys, a.node.Seeds)
	groups, partitioned := 0, false
	for _, l := range a.localSinks {
		groups, partitioned = groups+l.table.groups.Len(), partitioned || l.partitions != nil
	}
	if partitioned {
		return a.mergePartitions()
	} else if !a.node.Partial && a.task.WorkersFor(groups) > 1 {
		return a.mergeOverlap(groups)
	}
	return a.task.Single(a.out, func(next pipeline.LocalSink) error {
		if a.node.Partial || len(a.localSinks) == 1 {
			return a.flushLocalSinks(pushTo(next))
		}
		merged := newTable(a.task, a.last)
		if err := a.flushLocalSinks(func(b *vector.Batch, _ []uint64) error { return merged.add(b) }); err != nil {
			return err
		}
		return merged.flush(pushTo(next))
	})
}

func (a *aggregation) flushLocalSinks(to receiver) error {
	for _, l := range a.localSinks {
		if err := l.table.flush(to); err != nil {
			return err
		}
	}
	return nil
}

func pushTo(next pipeline.LocalSink) receiver {
	return func(b *vector.Batch, _ []uint64) error { return next.Push(b) }
}

func (a *aggregation) mergePartitions() error {
	err := a.task.Each(a.task.Workers(), len(a.localSinks), func() func(int) error {
		return func(i int) error {
			defer a.localSinks[i].table.free()
			return a.localSinks[i].table.flush(a.localSinks[i].scatter)
		}
	})
	if err != nil {
		return err
	}
	return a.finishPartitions(a.task.Workers())
}

func (a *aggregation) finishPartitions(workers int) error {
	all := a.newPartitions()
	for _, l := range a.localSinks {
		if l.partitions != nil {
			all.Take(l.partitions)
		}
	}
	return a.task.Morsels(workers, spill.Fanout, a.out, func(next pipeline.LocalSink) func(int) error {
		t := newTable(a.task, a.last)
		return func(partition int) error {
			return all.Visit(partition, func(rows *spill.Buffer) error {
				if err := t.addWhole(a.task, a.last, rows); err != nil {
					return err
				}
				return t.flush(pushTo(next))
			})
		}
	})
}

// runUnmerged brings all the rows of each group together before it aggregates any.
func (a *aggregation) runUnmerged(input pipeline.Input) error {
	err := input(func(*pipeline.Worker) pipeline.LocalSink {
		l := a.register(&localSink{aggregation: a, partitions: a.newPartitions()})
		return pipeline.Push(func(b *vector.Batch) error {
			l.rows += b.Len
			return l.scatter(b, nil)
		})
	})
	if err != nil {
		return err
	}
	if len(a.node.Keys) > 0 && len(a.node.Seeds) == 0 {
		rows := 0
		for _, l := range a.localSinks {
			rows += l.rows
		}
		return a.finishPartitions(a.task.WorkersFor(rows))
	}
	// With nothing to partition by, every row is in the first partition.
	rows := a.spiller.NewBuffer(plan.Types(a.last.input))
	for _, l := range a.localSinks {
		rows.Take(l.partitions.Partition(0))
	}
	return a.task.Single(a.out, func(next pipeline.LocalSink) error {
		t := newTable(a.task, a.last)
		if err := t.addWhole(a.task, a.last, rows); err != nil {
			return err
		}
		t.seed(a.node.Keys, a.node.Seeds)
		return t.flush(pushTo(next))
	})
}
