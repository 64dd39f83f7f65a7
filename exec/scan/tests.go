package scan

import (
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// tests is one worker's filters. Rows meet early, which cannot fail, then the dynamic filters, then late.
type tests struct {
	early, late *expr.Filter
	dynamic     []*dynamicTest
	dropped     int // by dynamic filters
}

func (s *scanning) newTests(columns []expr.Column) *tests {
	env, terms := s.task.Env, s.node.Filter.Conjuncts()
	trivial := 0
	for trivial < len(terms) && terms[trivial].IsTrivial() {
		trivial++
	}
	t := &tests{early: expr.NewFilter(env, expr.And(terms[:trivial]...), columns), late: expr.NewFilter(env, expr.And(terms[trivial:]...), columns)}
	for _, target := range s.node.Dynamic {
		key := expr.Compile(env, []*expr.Expr{target.Key}, columns)
		t.dynamic = append(t.dynamic, &dynamicTest{entry: s.registry.Entry(target.ID), expr: target.Key, key: key})
	}
	return t
}

// rows returns those of b that pass every test.
func (t *tests) rows(b *vector.Batch) ([]int32, error) {
	rows, err := t.early.Rows(b)
	if err != nil {
		return nil, err
	}
	return t.narrow(b, rows)
}

// narrow applies all but early.
func (t *tests) narrow(b *vector.Batch, rows []int32) ([]int32, error) {
	before := len(rows)
	for i := 0; i < len(t.dynamic) && len(rows) > 0; i++ {
		rows = t.dynamic[i].narrow(b, rows)
	}
	t.dropped += before - len(rows)
	return t.late.Narrow(b, rows)
}

func (t *tests) report(stats *pipeline.Stats) {
	if len(t.dynamic) > 0 {
		stats.Add("dynamic_filter_rows_pruned", int64(t.dropped))
		t.dropped = 0
	}
}
