package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// windowFunctions are the signatures of the functions that exist only over windows.
var windowFunctions = func() map[string][]*function.Signature {
	all := map[string][]*function.Signature{}
	add := func(f plan.WindowFunc, result types.Type, args ...types.Type) {
		all[string(f)] = append(all[string(f)], &function.Signature{Name: string(f), Args: args, Result: result})
	}
	add(plan.RowNumber, types.Int8)
	add(plan.Rank, types.Int8)
	add(plan.DenseRank, types.Int8)
	add(plan.PercentRank, types.Float8)
	add(plan.CumeDist, types.Float8)
	add(plan.Ntile, types.Int4, types.Int4)
	add(plan.FirstValue, types.AnyElement, types.AnyElement)
	add(plan.LastValue, types.AnyElement, types.AnyElement)
	add(plan.NthValue, types.AnyElement, types.AnyElement, types.Int4)
	for _, f := range []plan.WindowFunc{plan.Lag, plan.Lead} {
		add(f, types.AnyElement, types.AnyElement)
		add(f, types.AnyElement, types.AnyElement, types.Int4)
		add(f, types.AnyCompatible, types.AnyCompatible, types.Int4, types.AnyCompatible)
	}
	return all
}()

// window is a bound window definition.
type window struct {
	partition []*expr.Expr
	order     []sortTerm
	frame     plan.Frame
	framed    bool // by a clause of its own
}

// windowCall describes a deferred window function. Its operands are the partition
// keys, the sort keys, the arguments, and the filter if it has one.
type windowCall struct {
	f          plan.WindowFunc
	aggregate  *function.Aggregate
	partitions int
	order      []direction
	filtered   bool
	frame      plan.Frame
}

func (c windowCall) equal(other windowCall) bool {
	return c.f == other.f && c.aggregate == other.aggregate && c.filtered == other.filtered && c.keysLike(other) &&
		c.frame.Unit == other.frame.Unit && c.frame.Exclude == other.frame.Exclude &&
		sameBound(c.frame.Start, other.frame.Start) && sameBound(c.frame.End, other.frame.End)
}

func (c windowCall) keysLike(other windowCall) bool {
	return c.partitions == other.partitions && slices.Equal(c.order, other.order)
}

func sameBound(a, b plan.FrameBound) bool {
	return a.Kind == b.Kind && (a.Offset == nil || a.Offset.Equal(b.Offset))
}

// windowKeys returns the operands that partition and order the window.
func (d *deferred) windowKeys() []*expr.Expr {
	return d.operands[:d.window.partitions+len(d.window.order)]
}

func (s *scope) windowClause(definitions []*pg.Node) (err error) {
	s.windows = map[string]*window{}
	for _, node := range definitions {
		n := node.GetWindowDef()
		if s.windows[n.Name] != nil {
			return sqlerr.At(n.Location, sqlerr.WindowingError, `window "%s" is already defined`, n.Name)
		}
		if s.windows[n.Name], err = s.defineWindow(n); err != nil {
			return err
		}
	}
	return nil
}

func (s *scope) namedWindow(name string, at int32) (*window, error) {
	if w := s.windows[name]; w != nil {
		return w, nil
	}
	return nil, sqlerr.At(at, sqlerr.UndefinedObject, `window "%s" does not exist`, name)
}

func (s *scope) defineWindow(n *pg.WindowDef) (w *window, err error) {
	defer s.enter(inWindowDefinition)()
	w = &window{framed: n.FrameOptions&frameNonDefault != 0}
	if w.order, err = s.sortTerms(n.OrderClause); err != nil {
		return nil, err
	}
	if w.partition, err = s.exprs(n.PartitionClause); err != nil {
		return nil, err
	}
	if w.partition, err = parse.Map(w.partition, s.typed); err != nil {
		return nil, err
	}
	if err := s.checkGroupable(w.partition); err != nil {
		return nil, err
	}
	if n.Refname != "" {
		if err := s.inheritWindow(w, n); err != nil {
			return nil, err
		}
	}
	w.frame, err = s.frame(n, w.order)
	return w, err
}

func (s *scope) inheritWindow(w *window, n *pg.WindowDef) error {
	base, err := s.namedWindow(n.Refname, n.Location)
	switch {
	case err != nil:
		return err
	case len(w.partition) > 0:
		return sqlerr.At(n.Location, sqlerr.WindowingError, `cannot override PARTITION BY clause of window "%s"`, n.Refname)
	case len(w.order) > 0 && len(base.order) > 0:
		return sqlerr.At(n.Location, sqlerr.WindowingError, `cannot override ORDER BY clause of window "%s"`, n.Refname)
	case base.framed:
		return sqlerr.At(n.Location, sqlerr.WindowingError, `cannot copy window "%s" because it has a frame clause`, n.Refname)
	}
	w.partition, w.order = base.partition, append(w.order, base.order...)
	return nil
}

// windowFunction binds a window function, or an aggregate with OVER.
func (s *scope) windowFunction(n *pg.FuncCall, call resolvedCall) (*expr.Expr, error) {
	name := call.Declaration().Name
	aggregate, _ := call.Declared.(*function.Aggregate)
	if err := s.checkWindowCall(n, name, aggregate != nil, call.args); err != nil {
		return nil, err
	}
	filter, err := s.condition(inFilter, "FILTER", n.AggFilter)
	if err != nil {
		return nil, err
	}
	var w *window
	if n.Over.Name != "" {
		w, err = s.namedWindow(n.Over.Name, n.Over.Location)
	} else {
		w, err = s.defineWindow(n.Over)
	}
	if err != nil {
		return nil, err
	}
	result := s.declaredResult(call)
	d := &deferred{kind: deferredWindow, at: n.Location, window: windowCall{
		aggregate: aggregate, partitions: len(w.partition), order: termDirections(w.order), filtered: filter != nil, frame: w.frame,
	}}
	if aggregate == nil {
		d.window.f = plan.WindowFunc(name)
	}
	if d.window.f == plan.Lag || d.window.f == plan.Lead {
		defaults := []*expr.Expr{expr.Int(types.Int4, 1), expr.Null(call.result)}
		call.args = append(call.args, defaults[len(call.args)-1:]...)
	}
	d.operands = slices.Concat(w.partition, termValues(w.order), call.args)
	if filter != nil {
		d.operands = append(d.operands, filter)
	}
	return s.postpone(d, s.derivedColumn(name, result, call.args...)), nil
}

func (s *scope) checkWindowCall(n *pg.FuncCall, name string, isAggregate bool, args []*expr.Expr) error {
	if nested := s.findDeferred(deferredWindow, args...); nested != nil {
		return sqlerr.At(nested.at, sqlerr.WindowingError, "window function calls cannot be nested")
	}
	if nested := s.findDeferred(deferredSet, args...); nested != nil {
		return sqlerr.At(nested.at, sqlerr.FeatureNotSupported, "window function calls cannot contain set-returning function calls")
	}
	switch {
	case n.Over == nil:
		return sqlerr.At(n.Location, sqlerr.WrongObjectType, "window function %s requires an OVER clause", name)
	case n.AggDistinct:
		return sqlerr.At(n.Location, sqlerr.FeatureNotSupported, "DISTINCT is not implemented for window functions")
	case len(n.AggOrder) > 0:
		return sqlerr.At(n.Location, sqlerr.FeatureNotSupported, "aggregate ORDER BY is not implemented for window functions")
	case n.AggFilter != nil && !isAggregate:
		return sqlerr.At(n.Location, sqlerr.FeatureNotSupported, "FILTER is not implemented for non-aggregate window functions")
	case !s.clause.windows:
		return sqlerr.At(n.Location, sqlerr.WindowingError, "window functions are not allowed in %s", s.clause.name)
	}
	return nil
}

// planWindows computes the window functions within the expressions, with one node for those that share their keys.
func (s *scope) planWindows(input plan.Node, exprs []*expr.Expr) plan.Node {
	var groups [][]*deferred
	s.eachColumn(exprs, func(_ *expr.Expr, d *deferred) bool {
		if d == nil || d.kind != deferredWindow {
			return d != nil && !d.ofGroup()
		}
		place := slices.IndexFunc(groups, func(group []*deferred) bool {
			return d.window.keysLike(group[0].window) && slices.EqualFunc(d.windowKeys(), group[0].windowKeys(), s.same)
		})
		if place < 0 {
			place, groups = len(groups), append(groups, nil)
		}
		groups[place] = append(groups[place], d)
		return true
	})
	for _, group := range groups { // set-returning keys multiply the rows that every window sees
		input = s.supply(input, group[0].windowKeys()...)
	}
	for _, group := range groups {
		input = s.planWindow(input, group)
	}
	return input
}

func (s *scope) planWindow(input plan.Node, calls []*deferred) plan.Node {
	first := calls[0].window
	input, keys := s.extend(input, calls[0].windowKeys())
	input, order := s.sortKeysOf(input, keys[first.partitions:], first.order)
	node := &plan.Window{Partition: slices.Clip(keys[:first.partitions]), Order: order}
	for _, d := range calls {
		args := d.operands[len(keys):]
		input = s.supply(input, args...)
		call := plan.WindowCall{Output: d.columns[0], Func: d.window.f, Aggregate: d.window.aggregate, Args: args, Frame: d.window.frame}
		if d.window.filtered {
			call.Args, call.Filter = args[:len(args)-1], args[len(args)-1]
		}
		node.Calls = append(node.Calls, call)
		s.settle(d)
	}
	node.Input = input
	return node
}
