package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// aggregateCall describes a deferred aggregate. Its operands are the arguments,
// then the sort keys, then the filter if it has one.
type aggregateCall struct {
	f                  *function.Aggregate
	distinct, filtered bool
	order              []direction
}

func (c aggregateCall) equal(other aggregateCall) bool {
	return c.f == other.f && c.distinct == other.distinct && c.filtered == other.filtered && slices.Equal(c.order, other.order)
}

func (s *scope) aggregateCall(n *pg.FuncCall, f *function.Aggregate, call resolvedCall) (*expr.Expr, error) {
	switch {
	case f.OrderedSet:
		return nil, needsWithinGroup(f.Name, n.Location)
	case len(call.args) == 0 && !n.AggStar:
		return nil, sqlerr.At(n.Location, sqlerr.WrongObjectType, "%s(*) must be used to call a parameterless aggregate function", f.Name)
	case n.Over != nil:
		return s.windowFunction(n, call)
	}
	order, err := s.sortTerms(n.AggOrder)
	if err != nil {
		return nil, err
	}
	if n.AggDistinct {
		for _, term := range order {
			if !slices.ContainsFunc(call.args, func(arg *expr.Expr) bool { return s.same(arg, term.value) }) {
				return nil, sqlerr.At(s.locate(term.value), sqlerr.InvalidColumnReference,
					"in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list")
			}
		}
		if err := s.checkGroupable(call.args); err != nil {
			return nil, err
		}
	}
	filter, err := s.condition(inFilter, "FILTER", n.AggFilter)
	if err != nil {
		return nil, err
	}
	return s.aggregate(aggregateCall{f: f, distinct: n.AggDistinct}, s.declaredResult(call), n.Location, call.args, nil, order, filter)
}

func needsWithinGroup(name string, at int32) error {
	return sqlerr.At(at, sqlerr.WrongObjectType, "WITHIN GROUP is required for ordered-set aggregate %s", name)
}

// aggregate hands a call to the query that it belongs to, and returns its result.
// The direct arguments of an ordered-set aggregate, which are also among args, have no say in which query that is.
func (s *scope) aggregate(call aggregateCall, result types.Type, at int32, args, direct []*expr.Expr, order []sortTerm, filter *expr.Expr) (*expr.Expr, error) {
	operands := slices.Concat(args, termValues(order))
	call.order, call.filtered = termDirections(order), filter != nil
	if call.filtered {
		operands = append(operands, filter)
	}
	d := &deferred{kind: deferredAggregate, at: at, aggregate: call, operands: operands}
	aggregated := operands
	if call.f.OrderedSet {
		aggregated = operands[len(args):]
	}
	owner, err := s.aggregateOwner(d, aggregated, "aggregate functions")
	if err != nil {
		return nil, err
	}
	if inner, _ := s.innermostRead(direct); inner != nil && inner.number > owner.number {
		return nil, sqlerr.At(s.locate(direct[0]), sqlerr.GroupingError, "outer-level aggregate cannot contain a lower-level variable in its direct arguments")
	}
	owner.directArgs = append(owner.directArgs, direct...)
	if !slices.ContainsFunc(operands, (*expr.Expr).IsVolatile) {
		s.eachColumn(operands, func(ref *expr.Expr, inner *deferred) bool {
			if d.lead == 0 && inner == nil {
				d.lead = ref.Column
			}
			return false
		})
		for _, earlier := range owner.aggregates {
			if earlier.lead == d.lead && s.sameDeferred(d, earlier) {
				return earlier.columns[0].Ref(), nil
			}
		}
	}
	return owner.adopt(d, s.derivedColumn(call.f.Name, result, args...)), nil
}

func (s *scope) adopt(d *deferred, column expr.Column) *expr.Expr {
	s.aggregates, s.owners[column.ID] = append(s.aggregates, d), s
	return s.postpone(d, column)
}

// innermostRead returns the innermost query, up to this one, whose columns the expressions read, or nil; and their deferred parts.
func (s *scope) innermostRead(exprs []*expr.Expr) (owner *scope, nested []*deferred) {
	s.eachColumn(exprs, func(ref *expr.Expr, inner *deferred) bool {
		if other := s.owners[ref.Column]; other != nil && other.number <= s.number && (owner == nil || other.number > owner.number) {
			owner = other
		}
		if inner != nil {
			nested = append(nested, inner)
		}
		return inner != nil && !inner.ofGroup()
	})
	return owner, nested
}

// aggregateOwner returns the query that d belongs to for what it aggregates, having checked that d may stand there.
func (s *scope) aggregateOwner(d *deferred, aggregated []*expr.Expr, what string) (*scope, error) {
	owner, _ := s.innermostRead(aggregated)
	if owner == nil {
		owner = s
	}
	_, nested := s.innermostRead(d.operands)
	for _, inner := range nested {
		switch {
		case inner.ofGroup() && s.owners[inner.columns[0].ID] == owner:
			return nil, sqlerr.At(inner.at, sqlerr.GroupingError, "aggregate function calls cannot be nested")
		case inner.kind == deferredWindow:
			return nil, sqlerr.At(inner.at, sqlerr.GroupingError, "aggregate function calls cannot contain window function calls")
		case inner.kind == deferredSet:
			return nil, sqlerr.At(inner.at, sqlerr.FeatureNotSupported, "aggregate function calls cannot contain set-returning function calls")
		}
	}
	if !owner.clause.aggregates {
		return nil, sqlerr.At(d.at, sqlerr.GroupingError, "%s are not allowed in %s", what, owner.clause.name)
	}
	return owner, nil
}

func (b *Binder) checkGroupable(exprs []*expr.Expr) error {
	for _, e := range exprs {
		if err := b.checkSortable(e, "an equality", b.locate(e)); err != nil {
			return err
		}
	}
	return nil
}

// planCall returns the call of a deferred aggregate, having added its sort keys to the input.
func (s *scope) planCall(input plan.Node, d *deferred) (plan.Node, plan.AggregateCall) {
	input = s.supply(input, d.operands...)
	call := plan.AggregateCall{Output: d.columns[0], Func: d.aggregate.f, Distinct: d.aggregate.distinct}
	operands := d.operands
	if d.aggregate.filtered {
		operands, call.Filter = operands[:len(operands)-1], operands[len(operands)-1]
	}
	arity := len(operands) - len(d.aggregate.order)
	call.Args = slices.Clone(operands[:arity])
	keys := slices.Clone(operands[arity:])
	for i, key := range keys {
		if call.Filter != nil && key.Op != expr.OpColumn { // it must not fail for a row that is left out
			keys[i] = expr.Case(key.Type, call.Filter, key, expr.Null(key.Type))
		}
	}
	input, columns := s.extend(input, keys)
	for i, arg := range call.Args {
		if key := s.indexOf(operands[arity:], arg); key >= 0 {
			call.Args[i] = columns[key].Ref()
		}
	}
	input, call.Order = s.sortKeysOf(input, columns, d.aggregate.order)
	return input, call
}

// internalAggregate calls an aggregate that the binder knows to exist.
func (b *Binder) internalAggregate(f *function.Aggregate, result types.Type, args ...*expr.Expr) plan.AggregateCall {
	return plan.AggregateCall{Output: b.derivedColumn(f.Name, result, args...), Func: f, Args: args}
}

func (b *Binder) countRows() plan.AggregateCall {
	return b.internalAggregate(function.Aggregates.Must("count"), types.Int8)
}
