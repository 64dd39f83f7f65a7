// Package join is the Join operator, of every kind, with or without keys.
//
// Workers gather the right input, which becomes one columnar table with an index,
// and the left input streams past it. If the right input outgrows its memory both
// are partitioned by hash, on disk, and each partition is joined by the same code: a Grace hash join.
// Where the estimates were wrong, the sides change places.
// The rows that share a key, which without keys is all of them, are tried in turn unless the plan's Search offers better:
// an index for each branch of an OR, or a tree over the sorted rows for inequalities and for a row's top matches.
package join

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/shoaldb/shoal/exec/dynfilter"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Inputs is the two sides.
type Inputs struct {
	Left, Right pipeline.Input
	// LeftIsReady, unless nil, says whether Left can be run yet, before Right has ended.
	LeftIsReady func() bool
}

// Run is the operator. Unless it reverses, it finishes the right side, and publishes its filters,
// before it starts the left; it never starts that if no row could come of it.
func Run(task *pipeline.Task, node *plan.Join, registry *dynfilter.Registry, inputs Inputs, out pipeline.Sink) error {
	class := spill.HashJoin
	if len(node.Keys) == 0 {
		class = spill.NestedLoop
	}
	j := &joining{task: task, shape: newShape(node), spiller: spill.NewSpiller(task, class), out: out}
	defer j.spiller.Close()
	if node.Copies != nil {
		j.copies = &copies{node.Copies, task.Place, task.Places}
	}
	if mayReverse(task, node) {
		return j.newReversal(node, registry, inputs).run()
	}
	return j.afterBuild(node, registry, inputs.Left, inputs.Right(j.openBuild))
}

// afterBuild finishes a join whose right side has been gathered, or has ended with err.
func (j *joining) afterBuild(node *plan.Join, registry *dynfilter.Registry, left pipeline.Input, err error) error {
	if failure := sqlerr.AsDataError(err); failure != nil && !j.keepsLoneBuild() {
		if err := j.publish(node, nil, registry); err != nil {
			return err
		}
		return j.runFailed(node, failure, left)
	}
	if err != nil {
		return err
	}
	var t *table
	if !j.spilled.Load() {
		rows, err := j.collect()
		if err != nil {
			return err
		}
		t, err = newTable(j.task.Env.Context, j.shape, rows, j.task.Account)
		if err != nil {
			return err
		}
	}
	if err := j.publish(node, t, registry); err != nil {
		return err
	}
	if t == nil {
		return j.runPartitioned(node, left)
	}
	return j.runInMemory(t, left)
}

type joining struct {
	*shape
	task    *pipeline.Task
	spiller *spill.Spiller
	out     pipeline.Sink

	rows    atomic.Int64 // of the build
	spilled atomic.Bool
	mu      sync.Mutex
	locals  []*localRows
}

// localRows is the rows that one worker has gathered of one side.
type localRows struct {
	rows       *vector.Table
	partitions *spill.Partitions
}

func (j *joining) newLocalRows(s *side) *localRows {
	l := &localRows{rows: j.spiller.NewTable(s.types()), partitions: j.newPartitions(s)}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.locals = append(j.locals, l)
	return l
}

func (j *joining) newPartitions(s *side) *spill.Partitions {
	return j.spiller.NewPartitions(s.types(), s.keys[:j.plainKeys])
}

// shaped returns a local sink that gives push the rows of an input as its side holds them.
func (j *joining) shaped(s *side, push pipeline.Push) pipeline.Push {
	program := expr.Compile(j.task.Env, s.values, s.input)
	var shaped vector.Batch
	return func(b *vector.Batch) (err error) {
		if shaped.Columns, err = program.Eval(b); err != nil {
			return err
		}
		shaped.Len = b.Len
		return push(&shaped)
	}
}

func (j *joining) openBuild(*pipeline.Worker) pipeline.LocalSink {
	l := j.newLocalRows(&j.build)
	return j.shaped(&j.build, func(b *vector.Batch) error {
		l.rows.Append(b)
		rows := j.rows.Add(int64(b.Len))
		wanted, err := j.spiller.WantedWith(rows * indexBytesPerRow)
		if wanted || rows > maxTableRows {
			j.spilled.Store(true)
		}
		if err != nil || !j.spilled.Load() {
			return err
		}
		return l.partition()
	})
}

// indexBytesPerRow is about what an index and its filters will add to the rows.
const indexBytesPerRow = 16

// partition moves the worker's table to its partitions.
func (l *localRows) partition() error {
	var slicer pipeline.Slicer
	err := slicer.Push(pipeline.Push(l.scatter), l.rows.Batch())
	if l.rows.Len > vector.BatchSize {
		l.rows.Free()
	}
	l.rows.Reset()
	return err
}

func (l *localRows) scatter(b *vector.Batch) error {
	l.partitions.Add(b)
	return l.partitions.Relieve()
}

// collect appends the other workers' rows to the longest's, a column to a worker.
func (j *joining) collect() (*vector.Table, error) {
	if len(j.locals) == 0 {
		return j.spiller.NewTable(j.build.types()), nil
	}
	slices.SortFunc(j.locals, func(a, b *localRows) int { return cmp.Compare(b.rows.Len, a.rows.Len) })
	all := j.locals[0].rows
	all.Len = int(j.rows.Load())
	return all, j.task.Each(j.task.WorkersFor(all.Len/4), len(all.Columns), func() func(int) error {
		return func(column int) error {
			for _, l := range j.locals[1:] {
				all.Columns[column].AppendVector(l.rows.Columns[column].Vector())
				l.rows.Columns[column].Free()
			}
			return nil
		}
	})
}

func (j *joining) publish(node *plan.Join, t *table, registry *dynfilter.Registry) error {
	for _, filter := range node.Filters {
		var err error
		if t == nil {
			err = registry.Publish(filter.ID, dynfilter.Everything)
		} else {
			err = registry.PublishKeys(filter.ID, t.keys[filter.Key], j.nullsEqual[filter.Key])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// probeWith streams left past a table that has all the build rows.
func (j *joining) probeWith(t *table, left pipeline.Input) error {
	if j.stopsEarly {
		return j.probeUntilAllMatch(t, left)
	}
	return left(j.probing(t))
}

func (j *joining) probing(t *table) pipeline.Sink {
	return pipeline.Through(j.out, func(next pipeline.LocalSink) pipeline.Push {
		p := newProber(j.task, j.shape, next)
		return j.shaped(&j.probe, func(b *vector.Batch) error { return p.probeWhole(t, b) })
	})
}

// probeUntilAllMatch stops its input as a Limit does, with an error that only it knows. A right semi join pushes nothing meanwhile.
func (j *joining) probeUntilAllMatch(t *table, left pipeline.Input) error {
	enough := errors.New("every build row has a match")
	err := left(func(*pipeline.Worker) pipeline.LocalSink {
		p, matched := newProber(j.task, j.shape, nil), 0
		return j.shaped(&j.probe, func(b *vector.Batch) error {
			if err := p.probeWhole(t, b); err != nil {
				return err
			}
			matched = t.firstUnmarked(matched)
			if matched == t.rows {
				return enough
			}
			return nil
		})
	})
	if errors.Is(err, enough) {
		return nil
	}
	return err
}

func (j *joining) runInMemory(t *table, left pipeline.Input) error {
	if t.rows == 0 && !j.keepsLoneProbe() {
		return nil
	}
	if err := j.probeWith(t, left); err != nil {
		return err
	}
	return j.pushTracked(t)
}

// pushTracked pushes the build rows, if any, that come out after the probe.
func (j *joining) pushTracked(t *table) error {
	if !j.tracksBuild() {
		return nil
	}
	const morselRows = 8 * vector.BatchSize
	return j.task.Morsels(j.task.WorkersFor(t.rows), t.rows/morselRows+1, j.out, func(next pipeline.LocalSink) func(int) error {
		p := newProber(j.task, j.shape, next)
		return func(i int) error { return p.pushBuild(t, i*morselRows, min((i+1)*morselRows, t.rows)) }
	})
}
