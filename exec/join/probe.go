package join

import (
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// verdicts is what is known so far of some probe rows.
type verdicts struct {
	matched []bool
	unknown []bool // a mark join's test has been null
	failed  []bool // the condition or the test has raised an error
}

// split returns the verdicts of the first n rows, and of the rest.
func (v verdicts) split(n int) (first, rest verdicts) {
	return verdicts{v.matched[:n], v.unknown[:n], v.failed[:n]}, verdicts{v.matched[n:], v.unknown[n:], v.failed[n:]}
}

// prober streams probe rows past tables. It belongs to one worker.
type prober struct {
	*shape
	task   *pipeline.Task
	next   pipeline.LocalSink
	filter *expr.Filter
	tester *expr.Program

	// What is being probed.
	table *table
	batch *vector.Batch
	keys  []*vector.Vector
	known verdicts
	// failure is the last error that was noted against a probe row.
	failure *sqlerr.Error

	searcher
	candidates       candidates
	comparing, going assembler
	own              verdicts
	// Scratch for one batch.
	left, right, rows []int32
	marks, settled    []bool
	patterns          []nullPattern
	someKeys          []*vector.Vector
}

func newProber(task *pipeline.Task, s *shape, next pipeline.LocalSink) *prober {
	p := &prober{shape: s, task: task, next: next, comparing: newAssembler(s.compared), going: newAssembler(s.output)}
	if s.condition != nil {
		p.filter = expr.NewFilter(task.Env, s.condition, s.compared.columns)
	}
	if s.test != nil {
		p.tester = expr.Compile(task.Env, []*expr.Expr{s.test}, s.compared.columns)
	}
	return p
}

// probeWhole joins a batch to a table that has every build row that it could match.
func (p *prober) probeWhole(t *table, b *vector.Batch) error {
	p.own = verdicts{cleared(p.own.matched, b.Len), cleared(p.own.unknown, b.Len), cleared(p.own.failed, b.Len)}
	if err := p.match(t, b, p.own); err != nil {
		return err
	}
	return p.conclude(p.own)
}

func cleared(marks []bool, n int) []bool {
	marks = vector.Sized(marks, n)
	clear(marks)
	return marks
}

// match finds the matches of a batch in t, pushes those that are output, and adds to v.
func (p *prober) match(t *table, b *vector.Batch, v verdicts) error {
	p.table, p.batch, p.keys, p.known = t, b, p.keys[:0], v
	for _, position := range p.probe.keys {
		p.keys = append(p.keys, b.Columns[position])
	}
	for _, x := range t.indexes {
		if err := p.matchBy(x, v); err != nil {
			return err
		}
	}
	if p.testKeys == 0 {
		return nil
	}
	return p.findUnknowns(v)
}

func (p *prober) matchBy(x *index, v verdicts) error {
	rows := p.joinable(x.uses, nil)
	switch {
	case p.judgesProbe():
		return p.walk(x, rows, v.matched, func(left, right []int32) error { return p.judge(left, right, v) })
	case p.judgesBuild():
		p.settled = cleared(p.settled, p.batch.Len)
		return p.walk(x, rows, p.settled, p.markBuild)
	}
	return p.walk(x, rows, nil, func(left, right []int32) error { return p.pushPairs(left, right, v) })
}

// joinable returns the rows that can match in some keys, and of which wanted holds unless it is nil.
func (p *prober) joinable(uses []int, wanted func(row int) bool) []int32 {
	nulls := p.nullKeys(p.keys, uses, p.marks)
	if nulls == nil && wanted == nil {
		return vector.AllRows(p.batch.Len)
	} else if wanted == nil {
		p.rows = vector.FalseRows(nulls, p.rows)
		return p.rows
	}
	p.rows = p.rows[:0]
	for row := range p.batch.Len {
		if (nulls == nil || !nulls[row]) && wanted(row) {
			p.rows = append(p.rows, int32(row))
		}
	}
	return p.rows
}

// walk gives found the matching pairs of rows, a batch at a time. It follows all
// their chains together, and leaves a chain once its probe row is settled.
func (p *prober) walk(x *index, rows []int32, settled []bool, found func(left, right []int32) error) error {
	c := &p.candidates
	p.someKeys = x.keysAmong(p.keys, p.someKeys)
	x.finder.find(p.someKeys, rows, c)
	if p.table.sorted != nil {
		if err := p.search(settled, found); err != nil {
			return err
		}
	}
	for len(c.rows) > 0 {
		left, right := c.rows, c.heads
		if x.next == nil || p.firstMatchSettles(x) {
			c.rows = c.rows[:0]
		} else {
			left, right = p.advance(x.next)
		}
		left, right, err := p.confirm(x, left, right)
		if err == nil && len(left) > 0 {
			err = found(left, right)
		}
		if err != nil || len(c.rows) == 0 {
			return err
		}
		if settled != nil {
			c.drop(func(row int32) bool { return settled[row] })
		}
		if err := p.task.Yield(); err != nil {
			return err
		}
	}
	return nil
}

func (p *prober) firstMatchSettles(x *index) bool {
	return p.judgesProbe() && x.exact && p.filter == nil && p.tester == nil
}

// advance takes an equal share of a batch from the front of every chain.
func (p *prober) advance(next []int32) (left, right []int32) {
	c := &p.candidates
	share, live, n := max(1, vector.BatchSize/len(c.rows)), 0, 0
	left, right = vector.Sized(p.left, vector.BatchSize), vector.Sized(p.right, vector.BatchSize)
	for i, row := range c.rows {
		at := c.heads[i]
		for taken := 0; ; {
			left[n], right[n], at = row, at, next[at]
			n++
			taken++
			if taken == share || at == none {
				break
			}
		}
		c.rows[live], c.heads[live] = row, at
		live += vector.Bit(at != none)
	}
	c.rows, c.heads, p.left, p.right = c.rows[:live], c.heads[:live], left, right
	return left[:n], right[:n]
}

// confirm drops, in place, the pairs whose keys differ or that fail the condition.
func (p *prober) confirm(x *index, left, right []int32) (_, _ []int32, _ error) {
	if !x.exact {
		p.compareKeys(x, left, right)
		if vector.CountMarks(p.marks) < len(left) {
			left, right = vector.Keep(left, p.marks, true), vector.Keep(right, p.marks, true)
		}
	}
	for _, other := range x.earlier {
		left, right = p.dropFoundBy(other, left, right)
	}
	if p.filter == nil || len(left) == 0 {
		return left, right, nil
	}
	kept, err := p.filter.Rows(p.pairs(&p.comparing, left, right))
	if p.defers(err) {
		left, right, err = p.siftPairs(left, right, func(pair *vector.Batch) error { _, err := p.filter.Rows(pair); return err })
		if err != nil || len(left) == 0 {
			return nil, nil, err
		}
		kept, err = p.filter.Rows(p.pairs(&p.comparing, left, right))
	}
	vector.Gather(left, left, kept)
	vector.Gather(right, right, kept)
	return left[:len(kept)], right[:len(kept)], err
}

// compareKeys marks in p.marks the pairs that are alike in the keys of an index.
func (p *prober) compareKeys(x *index, left, right []int32) {
	p.marks = vector.Sized(p.marks, len(left))
	vector.SetMarks(p.marks)
	for _, k := range x.uses {
		vector.Match(p.keys[k], left, p.table.keys[k], right, p.marks)
	}
}

func (p *prober) pairs(a *assembler, left, right []int32) *vector.Batch {
	// Pairs are in probe order, so if no chain gave two and there are enough, each row gave one.
	whole := len(left) == p.batch.Len && p.table.isUnique()
	return a.assemble(len(left), picks{p.batch.Columns, left, whole}, picks{columns: p.table.columns, rows: right}, nil)
}

func (p *prober) pushPairs(left, right []int32, v verdicts) error {
	if p.padsProbe() {
		setAt(v.matched, left)
	}
	if p.tracksBuild() {
		for _, row := range right {
			p.table.mark(row)
		}
	}
	return p.next.Push(p.pairs(&p.going, left, right))
}

func setAt(marks []bool, rows []int32) {
	for _, row := range rows {
		marks[row] = true
	}
}

// markBuild settles a probe row whose latest match was already marked, unless a
// condition makes rows differ: whoever marked it is marking the rest of the chain.
func (p *prober) markBuild(left, right []int32) error {
	for i, row := range right {
		p.settled[left[i]] = p.table.mark(row) && p.filter == nil
	}
	return nil
}

func (p *prober) judge(left, right []int32, v verdicts) error {
	if p.tester == nil {
		setAt(v.matched, left)
		return nil
	}
	results, err := p.tester.Eval(p.pairs(&p.comparing, left, right))
	if p.defers(err) {
		left, right, err = p.siftPairs(left, right, func(pair *vector.Batch) error { _, err := p.tester.Eval(pair); return err })
		if err != nil || len(left) == 0 {
			return err
		}
		results, err = p.tester.Eval(p.pairs(&p.comparing, left, right))
	}
	if err != nil {
		return err
	}
	for i, holds := range vector.Values[bool](results[0]) {
		if results[0].IsNull(i) {
			v.unknown[left[i]] = true
		} else if holds {
			v.matched[left[i]] = true
		}
	}
	return nil
}

// conclude pushes what follows from the last batch having met every build row.
func (p *prober) conclude(v verdicts) error {
	if err := p.probeFailure(v); err != nil {
		return err
	}
	probe, build := picks{columns: p.batch.Columns}, picks{columns: p.table.columns}
	var mark *vector.Vector
	switch {
	case p.kind == plan.MarkJoin:
		probe.rows, mark = vector.AllRows(p.batch.Len), markColumn(v)
	case p.kind == plan.SemiJoin:
		p.rows = vector.TrueRows(v.matched, p.rows)
		probe.rows = p.rows
	case p.keepsLoneProbe():
		p.rows = vector.FalseRows(v.matched, p.rows)
		p.right = vector.Sized(p.right, len(p.rows))
		for i := range p.right {
			p.right[i] = int32(p.table.rows)
		}
		probe.rows, build.rows = p.rows, p.right
	}
	if len(probe.rows) == 0 {
		return nil
	}
	probe.whole = len(probe.rows) == p.batch.Len
	return p.next.Push(p.going.assemble(len(probe.rows), probe, build, mark))
}

func markColumn(v verdicts) *vector.Vector {
	mark := vector.Of(types.Bool, v.matched)
	if vector.CountMarks(v.unknown) > 0 {
		for row, matched := range v.matched {
			v.unknown[row] = v.unknown[row] && !matched
		}
		mark.Nulls = v.unknown
	}
	return mark
}

// pushBuild pushes those of t's rows in [from, to) that come out after the probe.
func (p *prober) pushBuild(t *table, from, to int) error {
	if err := t.buildFailure(from, to); err != nil {
		return err
	}
	for ; from < to; from += vector.BatchSize {
		p.rows = t.marked(from, min(from+vector.BatchSize, to), p.kind == plan.RightSemiJoin, p.rows)
		if len(p.rows) == 0 {
			continue
		}
		if err := p.next.Push(p.going.assemble(len(p.rows), picks{}, picks{columns: t.columns, rows: p.rows}, nil)); err != nil {
			return err
		}
	}
	return nil
}
