// Package exectest runs one operator by itself, on rows that are cut into random
// batches and dealt to several workers.
package exectest

import (
	"context"
	"slices"
	"strings"
	"sync"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/temp"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/sql/value/vector/vectortest"
)

// Row is one value for each column.
type Row = []types.Value

// Test is the part of a test that this package needs.
type Test interface {
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// NewTask returns a task with three workers and so much memory. The test fails if it leaves a spill file.
func NewTask(t Test, limit int64) *pipeline.Task {
	budget := memory.NewBudget(limit)
	task := &pipeline.Task{
		Env: function.NewEnv(context.Background()), Pool: pipeline.NewPool(3), Disk: temp.NewDisk("", 0),
		Account: budget.Child("the test", 0), Stats: &pipeline.Stats{},
	}
	t.Cleanup(func() {
		task.Account.Close()
		budget.Trim()
		if used := task.Disk.Used(); used != 0 {
			t.Fatalf("%d bytes are left in spill files", used)
		}
	})
	return task
}

// DrawTask is NewTask with ample memory, and spilling forced or not.
func DrawTask(t *rapid.T) *pipeline.Task {
	task := NewTask(t, 1<<30)
	if rapid.IntRange(0, 3).Draw(t, "spill") == 3 {
		task.Env.Settings.SpillMode = settings.SpillForce
	}
	return task
}

// Relation is test rows, and the plan node that stands for them.
type Relation struct {
	*plan.Values
	Tuples []Row
	cut    int
	coded  bool
}

// NewRelation returns a relation without columns or rows, which comes in batches of so many.
func NewRelation(batchRows int) Relation { return Relation{Values: &plan.Values{}, cut: batchRows} }

// DrawRelation draws up to most rows with a column of each type.
func DrawRelation(t *rapid.T, ids *plan.IDs, most int, columns ...types.Type) Relation {
	r := Relation{Values: &plan.Values{}, Tuples: make([]Row, rapid.IntRange(0, most).Draw(t, "rows"))}
	r.cut, r.coded = rapid.IntRange(1, most).Draw(t, "batch"), rapid.Bool().Draw(t, "coded")
	for _, typ := range columns {
		r.Output = append(r.Output, ids.Column("c", typ))
		for row, value := range vectortest.Column(typ, len(r.Tuples)).Draw(t, "column") {
			r.Tuples[row] = append(r.Tuples[row], value)
		}
	}
	return r
}

// Input pushes the rows from up to the given number of workers.
func (r Relation) Input(task *pipeline.Task, workers int) pipeline.Input {
	batches := slices.Collect(slices.Chunk(r.Tuples, r.cut))
	return Generated(task, workers, len(batches), func(i int) *vector.Batch {
		b := &vector.Batch{Len: len(batches[i])}
		for c, column := range r.Output {
			values := make([]types.Value, b.Len)
			for row := range values {
				values[row] = batches[i][row][c]
			}
			if r.coded {
				b.Columns = append(b.Columns, vectortest.Coded(column.Type, values))
			} else {
				b.Columns = append(b.Columns, vector.FromValues(column.Type, values...))
			}
		}
		return b
	})
}

// Generated pushes n batches. Each worker's share goes through a local sink of its own, even if they run in turn.
func Generated(task *pipeline.Task, workers, n int, batch func(i int) *vector.Batch) pipeline.Input {
	return func(out pipeline.Sink) error {
		return task.Each(workers, workers, func() func(int) error {
			return func(worker int) error {
				return task.Single(out, func(next pipeline.LocalSink) (err error) {
					for i := worker; i < n && err == nil; i += workers {
						err = next.Push(batch(i))
					}
					return err
				})
			}
		})
	}
}

// Each runs an operator and gives use its batches, one at a time.
func Each(t Test, task *pipeline.Task, operator pipeline.Input, use func(*vector.Batch)) {
	var mu sync.Mutex
	localSink := pipeline.Push(func(b *vector.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		use(b)
		return nil
	})
	if err := task.Pool.Do(func() error { return operator(func(*pipeline.Worker) pipeline.LocalSink { return localSink }) }); err != nil {
		t.Fatalf("the operator failed: %#v", err)
	}
}

// Collect runs an operator and returns its rows.
func Collect(t Test, task *pipeline.Task, operator pipeline.Input) (rows []Row) {
	Each(t, task, operator, func(b *vector.Batch) {
		for i := range b.Len {
			var row Row
			for _, column := range b.Columns {
				row = append(row, column.Value(i))
			}
			rows = append(rows, row)
		}
	})
	return rows
}

// Key returns a string that is the same for equal rows.
func Key(columns []expr.Column, row Row) string {
	keys := make([]string, len(columns))
	for i, column := range columns {
		keys[i] = vectortest.Key(column.Type, row[i])
	}
	return strings.Join(keys, "|")
}

// SameRows fails the test unless got and want have equal rows, in any order.
func SameRows(t Test, columns []expr.Column, got, want []Row) {
	sorted := func(rows []Row) (keys []string) {
		for _, row := range rows {
			keys = append(keys, Key(columns, row))
		}
		slices.Sort(keys)
		return keys
	}
	if !slices.Equal(sorted(got), sorted(want)) {
		t.Fatalf("got %d rows:\n%s\nwant %d:\n%s", len(got), strings.Join(sorted(got), "\n"), len(want), strings.Join(sorted(want), "\n"))
	}
}
