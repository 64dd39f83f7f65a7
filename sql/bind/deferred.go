package bind

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
)

// deferred is a part of an expression that only a plan node can compute. The
// expression reads its columns, and the node is stacked on the input later, once
// it is known whether that is the rows of FROM or their groups.
type deferred struct {
	kind    deferredKind
	at      int32
	columns []expr.Column
	// operands are the expressions that it evaluates over its input.
	operands []*expr.Expr

	subquery  *subquery
	set       *function.Set
	aggregate aggregateCall
	// lead is the first plain column that an aggregate reads, which tells most from each other at once.
	lead   expr.ColumnID
	window windowCall
}

type deferredKind uint8

const (
	deferredValue    deferredKind = iota // its one operand, evaluated once
	deferredSubquery                     // its operand, if any, is the test of ANY
	deferredSet
	deferredWindow
	deferredAggregate
	deferredGrouping
)

// postpone records d, and returns a reference to its first column.
func (b *Binder) postpone(d *deferred, columns ...expr.Column) *expr.Expr {
	d.columns = columns
	for _, column := range columns {
		b.deferred[column.ID] = d
	}
	return columns[0].Ref()
}

func (d *deferred) ofGroup() bool { return d.kind == deferredAggregate || d.kind == deferredGrouping }

// once returns an expression that can be mentioned repeatedly in place of e. Most
// are simply repeated, which keeps them lazy within CASE and visible to the optimizer.
func (b *Binder) once(e *expr.Expr) *expr.Expr {
	const repeatableSize = 256 // bounds the growth of nested repetitions
	size := 0
	if !e.Any(func(*expr.Expr) bool { size++; return size > repeatableSize }) && !e.IsVolatile() {
		return e
	}
	ref := b.postpone(&deferred{kind: deferredValue, operands: []*expr.Expr{e}}, b.copiedColumn("operand", e))
	b.at[ref] = b.locate(e)
	return ref
}

// eachColumn visits the column references of the expressions, and of the operands
// of each deferred for which visit returns true. d is nil for a real column.
func (b *Binder) eachColumn(exprs []*expr.Expr, visit func(ref *expr.Expr, d *deferred) bool) {
	var seen map[*deferred]bool
	var step func(*expr.Expr) bool
	step = func(e *expr.Expr) bool {
		if e.Op != expr.OpColumn {
			return false
		}
		if d := b.deferred[e.Column]; !seen[d] && visit(e, d) && d != nil {
			if seen == nil {
				seen = map[*deferred]bool{}
			}
			seen[d] = true
			for _, operand := range d.reads() {
				operand.Any(step)
			}
		}
		return false
	}
	for _, e := range exprs {
		e.Any(step)
	}
}

// reads returns the operands, and a subquery's references to enclosing queries.
func (d *deferred) reads() []*expr.Expr {
	if d.subquery == nil {
		return d.operands
	}
	return slices.Concat(d.operands, d.subquery.outer)
}

// findDeferred returns the first deferred of a kind within the expressions, or nil.
func (b *Binder) findDeferred(kind deferredKind, exprs ...*expr.Expr) (found *deferred) {
	b.eachColumn(exprs, func(_ *expr.Expr, d *deferred) bool {
		if found == nil && d != nil && d.kind == kind {
			found = d
		}
		return found == nil
	})
	return found
}

// same reports whether two expressions are written alike, deferred parts included.
func (b *Binder) same(x, y *expr.Expr) bool {
	switch {
	case x == y:
		return true
	case x.Op != y.Op || len(x.Args) != len(y.Args):
		return false
	case x.Op != expr.OpColumn:
		return x.WithArgs().Equal(y.WithArgs()) && slices.EqualFunc(x.Args, y.Args, b.same)
	case x.Column == y.Column:
		return true
	}
	d, e := b.deferred[x.Column], b.deferred[y.Column]
	return d != nil && e != nil && plan.Position(d.columns, x.Column) == plan.Position(e.columns, y.Column) && b.sameDeferred(d, e)
}

func (b *Binder) sameDeferred(d, e *deferred) bool {
	if d.kind == deferredSubquery && e.kind == deferredSubquery {
		return parse.Equal(d.subquery.syntax, e.subquery.syntax)
	}
	return d.kind == e.kind && d.set == e.set && d.aggregate.equal(e.aggregate) && d.window.equal(e.window) &&
		slices.EqualFunc(d.operands, e.operands, b.same)
}

// indexOf returns the place of the first expression that is the same as e, or -1.
func (b *Binder) indexOf(exprs []*expr.Expr, e *expr.Expr) int {
	return slices.IndexFunc(exprs, func(other *expr.Expr) bool { return b.same(other, e) })
}

// round is what can be computed after the set-returning calls of earlier rounds.
type round struct{ scalars, sets []*deferred }

// schedule orders the values, subqueries and set-returning calls that the
// expressions need. Calls that are nested equally deep advance in step.
func (b *Binder) schedule(exprs []*expr.Expr) (rounds []round) {
	ready := map[*deferred]int{} // the first round that can read it
	var place func(exprs []*expr.Expr) int
	place = func(exprs []*expr.Expr) (latest int) {
		b.eachColumn(exprs, func(_ *expr.Expr, d *deferred) bool {
			if d == nil || d.kind > deferredSet {
				return false
			}
			if _, placed := ready[d]; !placed {
				n := place(d.operands)
				if n == len(rounds) {
					rounds = append(rounds, round{})
				}
				if d.kind == deferredSet {
					rounds[n].sets, ready[d] = append(rounds[n].sets, d), n+1
				} else {
					rounds[n].scalars, ready[d] = append(rounds[n].scalars, d), n
				}
			}
			latest = max(latest, ready[d])
			return false
		})
		return latest
	}
	place(exprs)
	return rounds
}

// supply stacks on input the nodes that the expressions wait for, other than aggregates and windows.
func (s *scope) supply(input plan.Node, exprs ...*expr.Expr) plan.Node {
	for _, round := range s.schedule(exprs) {
		for _, d := range round.scalars {
			if d.kind == deferredSubquery {
				input = s.joinSubquery(input, d)
			} else {
				input = s.addColumns(input, d.columns, d.operands)
			}
			s.settle(d)
		}
		if len(round.sets) > 0 {
			input = s.unnest(input, round.sets)
		}
	}
	return input
}

func (b *Binder) unnest(input plan.Node, calls []*deferred) *plan.Unnest {
	node := &plan.Unnest{Unary: plan.Over(input)}
	for _, d := range calls {
		node.Calls = append(node.Calls, plan.SetCall{Func: d.set, Args: d.operands, Output: d.columns})
		b.settle(d)
	}
	return node
}

// settle makes ordinary columns of a deferred whose node is in the plan.
func (b *Binder) settle(d *deferred) {
	for _, column := range d.columns {
		delete(b.deferred, column.ID)
	}
}

// filter keeps the rows of input for which a condition, unless it is nil, holds.
func (s *scope) filter(input plan.Node, condition *expr.Expr) plan.Node {
	if condition == nil {
		return input
	}
	return &plan.Filter{Unary: plan.Over(s.supply(input, condition)), Condition: condition}
}

// asColumn returns the column of this query that e merely reads, if it does.
func (s *scope) asColumn(e *expr.Expr) (expr.Column, bool) {
	merely := e.Op == expr.OpColumn && s.declaredType(e).Domain == s.domains[e.Column] && !s.lostRecords[e] && !s.isOuter(e.Column) && s.keepsCollation(e)
	return expr.Column{ID: e.Column, Type: e.Type, Name: e.Name}, merely
}

// columnFor returns the column that e merely reads, or else a new one to hold it.
func (s *scope) columnFor(e *expr.Expr) expr.Column {
	if column, exists := s.asColumn(e); exists {
		return column
	}
	return s.copiedColumn("key", e)
}

// extend returns a column for each expression, adding to input those that it lacks.
func (s *scope) extend(input plan.Node, exprs []*expr.Expr) (plan.Node, []expr.Column) {
	columns := make([]expr.Column, len(exprs))
	for i, e := range exprs {
		columns[i] = s.columnFor(e)
	}
	return s.addColumns(input, columns, exprs), columns
}

// addColumns computes the columns that columnFor chose for the expressions.
func (s *scope) addColumns(input plan.Node, columns []expr.Column, exprs []*expr.Expr) plan.Node {
	input = s.supply(input, exprs...)
	var project *plan.Project
	for i, e := range exprs {
		if columns[i].ID == e.Column {
			continue
		}
		if project == nil {
			project = plan.Keep(input, input.Columns())
			input = project
		}
		project.Add(columns[i], e)
	}
	return input
}

// project gives exactly one column for each expression. Names may be too few.
func (s *scope) project(input plan.Node, exprs []*expr.Expr, names []string) *plan.Project {
	project := &plan.Project{Unary: plan.Over(s.supply(input, exprs...))}
	var passed expr.ColumnSet
	for i, e := range exprs {
		column, exists := s.asColumn(e)
		if !exists || passed.Has(column.ID) {
			name := "key"
			if i < len(names) {
				name = names[i]
			}
			column = s.copiedColumn(name, e)
			s.origins[column.ID] = s.origins[e.Column]
		}
		passed.Add(column.ID)
		project.Add(column, e)
	}
	return project
}

// oneRow is the input of a query without FROM.
func oneRow() plan.Node { return &plan.Values{Tuples: [][]*expr.Expr{{}}} }

func refs(columns []expr.Column) []*expr.Expr {
	list := make([]*expr.Expr, len(columns))
	for i, column := range columns {
		list[i] = column.Ref()
	}
	return list
}
