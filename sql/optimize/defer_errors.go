package optimize

import (
	"maps"
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// deferErrors keeps an expression from failing on a row that does not matter. In
//
//	SELECT ... FROM attr JOIN kinds USING (kind) WHERE is_number AND val::int > 30
//
// the cast has been pushed down to attr, where it meets rows that the join will drop. So it is made to
// give its error as a value instead. The error travels with the row in a failure column, and is raised
// once nothing can drop the row any more, or when the value is read. Only then can dynamic filters drop
// rows early without deciding whether the statement fails.
//
// Errors do not pass a node that combines rows, such as an Aggregate: they are raised beneath it.
func (o *optimizer) deferErrors(root plan.Node) plan.Node {
	if !o.mayFailWithin(root) {
		return root
	}
	return (&deferrer{optimizer: o, raising: map[plan.Node]bool{}}).settled(root)
}

type deferrer struct {
	*optimizer
	// raising remembers the answers of raises.
	raising map[plan.Node]bool
}

// demand is what becomes of a node's rows above it.
type demand struct {
	// drops is set if some may be dropped.
	drops bool
	// read holds the columns that are evaluated for every row all the same.
	read expr.ColumnSet
}

// pending is the failure columns of a node whose errors are yet to be raised.
type pending struct {
	// rows are those that put the row itself in doubt: a condition failed, and the row was kept.
	rows []expr.Column
	// values has, for a column, those that make its value meaningless.
	values map[expr.ColumnID][]expr.Column
}

func (p *pending) taint(columns []expr.Column, failures ...expr.Column) {
	if p.values == nil {
		p.values = map[expr.ColumnID][]expr.Column{}
	}
	for _, column := range columns {
		p.values[column.ID] = slices.Concat(p.values[column.ID], failures)
	}
}

func (p *pending) add(other pending) {
	p.rows = append(p.rows, other.rows...)
	p.taint(nil)
	maps.Copy(p.values, other.values)
}

// guard makes node raise the error of a pending value when it reads that.
func (p *pending) guard(node plan.Node) {
	for _, place := range node.Exprs() {
		*place = p.guarded(*place)
	}
}

func (p *pending) guarded(e *expr.Expr) *expr.Expr {
	return e.Rewrite(func(ref *expr.Expr) *expr.Expr {
		for _, failure := range p.values[ref.Column] {
			ref = expr.Raise(ref, failure.Ref())
		}
		return ref
	})
}

// checks returns conditions that raise the errors in some failure columns, and otherwise hold.
func checks(failures []expr.Column) (terms []*expr.Expr) {
	for _, failure := range failures {
		terms = append(terms, expr.Raise(expr.True, failure.Ref()))
	}
	return terms
}

// soundFirst breaks ties in favor of the rows that are not in doubt, so that chance does not decide which a Limit keeps.
func soundFirst(failures []expr.Column) (keys []plan.SortKey) {
	for _, failure := range failures {
		keys = append(keys, plan.SortKey{Column: failure, NullsFirst: true})
	}
	return keys
}

// settled returns node with the same columns, and no error pending.
func (d *deferrer) settled(node plan.Node) plan.Node {
	columns := slices.Clone(node.Columns())
	node, _ = d.visit(node, demand{read: expr.SetOf(columns)})
	if len(node.Columns()) == len(columns) {
		return node
	}
	return withRowsOf(node, plan.Keep(node, columns))
}

func withRowsOf(input, node plan.Node) plan.Node {
	node.Info().Rows = input.Info().Rows
	return node
}

// visit rewrites a subtree, and raises right above it the errors that the demand makes certain.
func (d *deferrer) visit(node plan.Node, want demand) (plan.Node, pending) {
	if d.stopped() {
		return node, pending{}
	}
	node, late := d.rewrite(node, want)
	var certain []expr.Column
	if !want.drops {
		certain, late.rows = late.rows, nil
	}
	for id := range want.read.All() {
		certain = append(certain, late.values[id]...)
		delete(late.values, id)
	}
	return withRowsOf(node, filtered(node, checks(certain))), late
}

func (d *deferrer) rewrite(node plan.Node, want demand) (plan.Node, pending) {
	var late pending
	switch n := node.(type) {
	case *plan.Scan:
		if want.drops && n.Filter != nil && d.canFail(n.Filter) {
			n.Output = nil
			for _, column := range n.Read {
				n.Output = append(n.Output, column.Column)
			}
			return d.keepDoubtful(n, &n.Filter, late)
		}
	case *plan.Filter:
		n.Input, late = d.visit(n.Input, demand{drops: true})
		late.guard(n)
		n.Condition = d.fallibleLast(n.Condition)
		if want.drops {
			return d.keepDoubtful(n, &n.Condition, late)
		}
	case *plan.Project:
		late = d.rewriteProject(n, want)
	case *plan.Join:
		return d.rewriteJoin(n, want)
	case *plan.Limit:
		return d.rewriteLimit(n)
	case *plan.Sort:
		n.Input, late = d.visit(n.Input, demand{want.drops, want.read.Union(reads(n))})
		n.Keys = append(slices.Clip(n.Keys), soundFirst(late.rows)...)
	case *plan.Unnest:
		late = d.rewriteUnnest(n, want)
	case *plan.With:
		n.Producer = d.settled(n.Producer)
		n.Body, late = d.visit(n.Body, want)
	case *plan.Barrier: // a row in doubt may be a hidden one
		n.Input, late = d.visit(n.Input, demand{read: want.read})
	case *plan.Aggregate:
		return d.rewriteAggregate(n, want)
	case *plan.Window:
		n.Input, late = d.visit(n.Input, demand{read: alwaysReadBy(n)})
		late.guard(n)
	default:
		rewriteInputs(node, d.settled)
	}
	return node, late
}

func (d *deferrer) fallibleLast(condition *expr.Expr) *expr.Expr {
	risky, safe := partition(condition.Conjuncts(), d.canFail)
	return expr.And(append(safe, risky...)...)
}

// keepDoubtful makes one of node's conditions pass the rows for which it fails, and marks those in a failure column.
// A volatile term cannot be evaluated twice, so a condition with one is left to raise its errors.
func (d *deferrer) keepDoubtful(node plan.Node, condition **expr.Expr, late pending) (plan.Node, pending) {
	risky, terms := partition((*condition).Conjuncts(), d.canFail)
	if len(risky) == 0 || (*condition).IsVolatile() {
		return node, late
	}
	for _, term := range risky {
		terms = append(terms, expr.Try(term, expr.True))
	}
	*condition = expr.And(terms...)
	p := extend(node)
	late.rows = append(late.rows, d.addFailure(p, expr.And(risky...)))
	return withRowsOf(node, p), late
}

func (d *deferrer) addFailure(p *plan.Project, e *expr.Expr) expr.Column {
	failure := d.failureColumn()
	p.Add(failure, expr.Failure(e))
	return failure
}

func (d *deferrer) failureColumn() expr.Column { return d.ids.Column("failure", types.Bytea) }

func (d *deferrer) rewriteProject(p *plan.Project, want demand) (late pending) {
	isCertain := func(i int) bool { return want.read.Has(p.Output[i].ID) || p.Values[i].IsVolatile() }
	var read expr.ColumnSet
	for i, value := range p.Values {
		if isCertain(i) {
			addAlwaysRead(&read, value)
		}
	}
	var below pending
	p.Input, below = d.visit(p.Input, demand{want.drops, read})
	passed := slices.Clone(below.rows)
	for i, value := range p.Values {
		if failures := below.values[value.Column]; failures != nil && !isCertain(i) {
			late.taint(p.Output[i:i+1], failures...)
			passed = append(passed, failures...)
			continue
		}
		value = below.guarded(value)
		p.Values[i] = value
		if !isCertain(i) && d.canFail(value) {
			p.Values[i] = expr.Try(value, expr.Null(value.Type))
			failure := d.addFailure(p, value)
			late.taint(p.Output[i:i+1], failure)
		}
	}
	for _, failure := range passed {
		passAlong(p, failure)
	}
	late.rows = below.rows
	return late
}

func (d *deferrer) rewriteUnnest(u *plan.Unnest, want demand) (late pending) {
	if !want.drops || isVolatile(u) {
		u.Input, late = d.visit(u.Input, demand{want.drops, reads(u)})
		return late
	}
	u.Input, late = d.visit(u.Input, demand{drops: true})
	late.guard(u)
	if d.mayFail(u) {
		generated := u.Columns()[len(u.Input.Columns()):]
		u.Failure = d.failureColumn()
		late.taint(generated, u.Failure)
		late.rows = append(late.rows, u.Failure)
	}
	return late
}

// addAlwaysRead adds the columns that evaluating e is sure to read.
func addAlwaysRead(set *expr.ColumnSet, e *expr.Expr) {
	switch e.Op {
	case expr.OpColumn:
		set.Add(e.Column)
	case expr.OpCase, expr.OpCoalesce, expr.OpAnd, expr.OpOr:
		addAlwaysRead(set, e.Args[0])
	default:
		for _, arg := range e.Args {
			addAlwaysRead(set, arg)
		}
	}
}

// alwaysReadBy returns the columns that an Aggregate or a Window reads for every row.
func alwaysReadBy(node plan.Node) (read expr.ColumnSet) {
	for _, key := range node.KeyColumns() {
		read.Add(key.ID)
	}
	for _, e := range evaluatedBy(node) {
		addAlwaysRead(&read, e)
	}
	return read
}

// rewriteAggregate also lets the one row of an Aggregate without keys stand for its own failure,
// if nothing is sure to read it: it may be a subquery in a branch that no row takes.
func (d *deferrer) rewriteAggregate(a *plan.Aggregate, want demand) (plan.Node, pending) {
	var below, late pending
	a.Input, below = d.visit(a.Input, demand{read: alwaysReadBy(a)})
	below.guard(a)
	if len(a.Keys) > 0 || want.read.Intersects(outputs(a)) || !d.raises(a) {
		return a, late
	}
	j := &plan.Join{Kind: plan.LeftJoin, Left: unit(), Right: a, Failure: d.failureColumn()}
	late.taint(a.Columns(), j.Failure)
	return withRowsOf(a, j), late
}

// rewriteLimit raises the errors of the rows that are skipped too, since they decide which ones are not.
func (d *deferrer) rewriteLimit(limit *plan.Limit) (plan.Node, pending) {
	var late pending
	wanted, bounded := limit.RowsWanted()
	limit.Input, late = d.visit(limit.Input, demand{drops: limit.Offset == nil || bounded, read: reads(limit)})
	if limit.Offset == nil || len(late.rows) == 0 {
		return limit, late
	}
	leading := &plan.Limit{Unary: limit.Unary, Count: expr.Int(types.Int8, wanted)}
	limit.Input = withRowsOf(leading, filtered(leading, checks(late.rows)))
	limit.Count = nil
	late.rows = nil
	return limit, late
}

// raises reports whether a subtree that has been rewritten can still fail.
func (d *deferrer) raises(node plan.Node) bool { return d.raisesErrors(node, d.raising) }
