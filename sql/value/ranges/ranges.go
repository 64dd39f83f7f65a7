// Package ranges is the algebra of ranges and multiranges.
//
// Both are a Set, so each operation is written once. All take time in proportion to their operands.
package ranges

import (
	"cmp"
	"math"
	"slices"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Set is ranges in order, with a gap between any two.
type Set []types.Range

// Algebra has the operations on the sets of one range type. Those that give a set append it to dst, which is empty.
type Algebra struct {
	Subtype types.Type
	kind    types.Kind
}

// Of returns the algebra of a range or multirange type.
func Of(t types.Type) Algebra { return Algebra{t.Subtype(), t.Range().Kind} }

// Decode reads a stored value, whose memory the result shares.
func (a *Algebra) Decode(dst Set, encoded string) Set {
	return types.DecodeRanges(dst, encoded, a.Subtype)
}

// AppendEncoded reverses Decode.
func (a *Algebra) AppendEncoded(dst []byte, s Set) []byte {
	for i := range s {
		dst = s[i].AppendEncoded(dst, a.Subtype)
	}
	return dst
}

// Compare orders two cuts.
func (a *Algebra) Compare(x, y *types.Cut) int {
	if x.Bounded() && y.Bounded() {
		if order := types.Compare(a.Subtype, x.Value, y.Value); order != 0 {
			return order
		}
	}
	return cmp.Compare(x.Side, y.Side)
}

// Make appends the range between two bounds in its canonical form, unless it is empty. A null is no bound.
func (a *Algebra) Make(dst Set, lower, upper types.Value, lowerInclusive, upperInclusive bool) (Set, error) {
	r := types.Range{Lower: cut(lower, lowerInclusive, types.BelowAll), Upper: cut(upper, !upperInclusive, types.AboveAll)}
	if !lower.Null && !upper.Null && types.Compare(a.Subtype, lower, upper) > 0 {
		return dst, sqlerr.New(sqlerr.DataException, "range lower bound must be less than or equal to range upper bound")
	} else if a.Compare(&r.Lower, &r.Upper) >= 0 {
		return dst, nil
	}
	err := cmp.Or(a.canonicalize(&r.Lower), a.canonicalize(&r.Upper))
	if err != nil || a.Compare(&r.Lower, &r.Upper) >= 0 {
		return dst, err
	}
	return append(dst, r), nil
}

func cut(bound types.Value, below bool, unbounded types.Side) types.Cut {
	switch {
	case bound.Null:
		return types.Cut{Side: unbounded}
	case below:
		return types.Cut{Side: types.Below, Value: bound}
	}
	return types.Cut{Side: types.Above, Value: bound}
}

// canonicalize names a cut among discrete values by the one that follows it.
func (a *Algebra) canonicalize(c *types.Cut) error {
	switch n := c.Value.Int; {
	case c.Side != types.Above:
	case a.kind == types.KindInt4Range && n == math.MaxInt32, a.kind == types.KindInt8Range && n == math.MaxInt64:
		return sqlerr.New(sqlerr.NumericValueOutOfRange, "%s out of range", a.Subtype)
	case a.kind == types.KindDateRange && !calendar.FiniteDate(int32(n)):
	case a.kind == types.KindDateRange && !calendar.ValidDate(n+1):
		return calendar.ErrDateRange
	case a.kind == types.KindInt4Range, a.kind == types.KindInt8Range, a.kind == types.KindDateRange:
		c.Side, c.Value.Int = types.Below, n+1
	}
	return nil
}

// Normalize makes a Set of any ranges, in place.
func (a *Algebra) Normalize(all []types.Range) Set {
	slices.SortStableFunc(all, func(x, y types.Range) int {
		return cmp.Or(a.Compare(&x.Lower, &y.Lower), a.Compare(&x.Upper, &y.Upper))
	})
	s := all[:0]
	for i := range all {
		if last := len(s) - 1; last >= 0 && a.Compare(&all[i].Lower, &s[last].Upper) <= 0 {
			s[last] = a.Span(&s[last], &all[i])
		} else {
			s = append(s, all[i])
		}
	}
	return s
}

// Span returns the least range that holds two others. Of bounds that are equal, it has y's.
func (a *Algebra) Span(x, y *types.Range) types.Range {
	r := *y
	if a.Compare(&x.Lower, &y.Lower) < 0 {
		r.Lower = x.Lower
	}
	if a.Compare(&x.Upper, &y.Upper) > 0 {
		r.Upper = x.Upper
	}
	return r
}

// Lower returns where s starts. It must not be empty.
func (s Set) Lower() *types.Cut { return &s[0].Lower }

// Upper returns where s ends. It must not be empty.
func (s Set) Upper() *types.Cut { return &s[len(s)-1].Upper }

// Union gives what is in either set.
func (a *Algebra) Union(dst, x, y Set) Set { return a.Normalize(append(append(dst, x...), y...)) }

// Intersection gives what is in both.
func (a *Algebra) Intersection(dst, x, y Set) Set {
	for len(x) > 0 && len(y) > 0 {
		r := x[0]
		if a.Compare(&r.Lower, y.Lower()) < 0 {
			r.Lower = y[0].Lower
		}
		if a.Compare(&r.Upper, &y[0].Upper) > 0 {
			r.Upper, y = y[0].Upper, y[1:]
		} else {
			x = x[1:]
		}
		if a.Compare(&r.Lower, &r.Upper) < 0 {
			dst = append(dst, r)
		}
	}
	return dst
}

// Difference gives what is in x and not in y.
func (a *Algebra) Difference(dst, x, y Set) Set {
	for _, r := range x {
		for ; len(y) > 0 && a.Compare(y.Lower(), &r.Upper) < 0; y = y[1:] {
			if a.Compare(&r.Lower, y.Lower()) < 0 {
				dst = append(dst, types.Range{Lower: r.Lower, Upper: y[0].Lower})
			}
			if a.Compare(&r.Lower, &y[0].Upper) < 0 {
				r.Lower = y[0].Upper
			}
			if a.Compare(&y[0].Upper, &r.Upper) > 0 { // it may also cut the next
				break
			}
		}
		if a.Compare(&r.Lower, &r.Upper) < 0 {
			dst = append(dst, r)
		}
	}
	return dst
}

// Overlaps reports whether anything is in both.
func (a *Algebra) Overlaps(x, y Set) bool {
	for len(x) > 0 && len(y) > 0 {
		switch {
		case a.Compare(&x[0].Upper, y.Lower()) <= 0:
			x = x[1:]
		case a.Compare(&y[0].Upper, x.Lower()) <= 0:
			y = y[1:]
		default:
			return true
		}
	}
	return false
}

// Contains reports whether all of y is in x.
func (a *Algebra) Contains(x, y Set) bool {
	for i := range y {
		for len(x) > 0 && a.Compare(&x[0].Upper, &y[i].Upper) < 0 {
			x = x[1:]
		}
		if len(x) == 0 || a.Compare(x.Lower(), &y[i].Lower) > 0 {
			return false
		}
	}
	return true
}
