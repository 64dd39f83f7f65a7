package expr

import (
	"math"
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/cast"
)

// Any reports whether test holds of e or of anything within it.
func (e *Expr) Any(test func(*Expr) bool) bool {
	if test(e) {
		return true
	}
	for _, arg := range e.Args {
		if arg.Any(test) {
			return true
		}
	}
	return e.Check != nil && e.Check.any(test)
}

// Rewrite applies f to every node, operands first. Unchanged parts are shared.
func (e *Expr) Rewrite(f func(*Expr) *Expr) *Expr {
	return f(e.MapArgs(func(arg *Expr) *Expr { return arg.Rewrite(f) }))
}

// MapArgs returns e with f applied to each operand, or e itself if none changes.
func (e *Expr) MapArgs(f func(*Expr) *Expr) *Expr {
	mapped := e
	for i, arg := range e.Args {
		if changed := f(arg); changed != arg {
			if mapped == e {
				mapped = e.WithArgs(slices.Clone(e.Args)...)
			}
			mapped.Args[i] = changed
		}
	}
	return mapped
}

// WithArgs returns a copy of e with other operands.
func (e Expr) WithArgs(args ...*Expr) *Expr {
	e.Args = args
	return &e
}

// Substitute replaces the columns that have an entry in with.
func (e *Expr) Substitute(with map[ColumnID]*Expr) *Expr {
	return e.Rewrite(func(node *Expr) *Expr {
		if node.Op == OpColumn && with[node.Column] != nil {
			return with[node.Column]
		}
		return node
	})
}

// Columns returns the columns that e reads.
func (e *Expr) Columns() ColumnSet {
	var set ColumnSet
	e.Any(func(node *Expr) bool {
		if node.Op == OpColumn {
			set.Add(node.Column)
		}
		return false
	})
	return set
}

// Volatility returns the greatest of e's calls and casts. A cast is Stable if it depends on a setting, such as the time zone.
func (e *Expr) Volatility() function.Volatility {
	greatest := function.Immutable
	switch e.Op {
	case OpCall:
		greatest = e.Func.Volatility
	case OpCast:
		greatest = cast.Volatility(e.Args[0].Type, e.Type)
	}
	for _, arg := range e.Args {
		greatest = max(greatest, arg.Volatility())
	}
	return greatest
}

// IsVolatile reports whether evaluating e twice could give two answers. It is quicker than Volatility, since no cast is volatile.
func (e *Expr) IsVolatile() bool {
	return e.Any(func(node *Expr) bool { return node.Op == OpCall && node.Func.Volatility == function.Volatile })
}

// Conjuncts returns the terms that must all hold for e to. Nil and True have none.
func (e *Expr) Conjuncts() []*Expr {
	switch {
	case e == nil || e.Equal(True):
		return nil
	case e.Op == OpAnd:
		return slices.Clone(e.Args)
	}
	return []*Expr{e}
}

// Equal reports whether e and other are written alike.
func (e *Expr) Equal(other *Expr) bool {
	if e == other {
		return true
	}
	if e.Op != other.Op || e.Column != other.Column {
		return false
	}
	if e.Op == OpColumn {
		return true
	}
	return e.Type == other.Type && e.Relation == other.Relation && e.Lenient == other.Lenient &&
		e.sameValue(other) && e.Check.same(other.Check) && (e.Op != OpCall || e.Func.Name == other.Func.Name) &&
		slices.EqualFunc(e.Args, other.Args, (*Expr).Equal)
}

// sameValue compares floats by their bits: NaN is written as NaN is, and -0 unlike 0.
func (e *Expr) sameValue(other *Expr) bool {
	a, b := e.Value, other.Value
	a.Float, b.Float = 0, 0
	return a == b && math.Float64bits(e.Value.Float) == math.Float64bits(other.Value.Float)
}
