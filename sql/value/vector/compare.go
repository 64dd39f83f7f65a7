package vector

import (
	"cmp"
	"strings"

	"github.com/shoaldb/shoal/sql/value/kernel"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Relation is a comparison: the set of outcomes for which it holds.
type Relation uint8

// The relations.
const (
	Less Relation = 1 << iota
	Equal
	Greater
	LessOrEqual    = Less | Equal
	NotEqual       = Less | Greater
	GreaterOrEqual = Greater | Equal
)

// Holds reports whether r is true of an outcome of -1, 0 or 1.
func (r Relation) Holds(order int) bool { return r>>(order+1)&1 != 0 }

// Negated returns the relation that holds when r does not.
func (r Relation) Negated() Relation { return r ^ (Less | Equal | Greater) }

// Mirrored returns r with its operands exchanged.
func (r Relation) Mirrored() Relation { return r&Equal | r&Less<<2 | r&Greater>>2 }

func (r Relation) String() string {
	return [...]string{Less: "<", Equal: "=", LessOrEqual: "<=", Greater: ">", NotEqual: "<>", GreaterOrEqual: ">="}[r]
}

// CompareRows orders row i of a and row j of b, which have one type and are not null.
func CompareRows(a *Vector, i int, b *Vector, j int) int {
	if a.Layout != b.Layout || a.Scale != b.Scale {
		return compareNumerics(a, i, b, j)
	}
	switch a.Layout {
	case types.LayoutBool:
		return cmp.Compare(a.Data[i], b.Data[j])
	case types.LayoutInt32:
		return cmp.Compare(Values[int32](a)[i], Values[int32](b)[j])
	case types.LayoutInt64:
		return cmp.Compare(Values[int64](a)[i], Values[int64](b)[j])
	case types.LayoutInt128:
		return a.Scaled(i).Compare(b.Scaled(j))
	case types.LayoutFloat64:
		return cmp.Compare(types.FloatKey(Values[float64](a)[i]), types.FloatKey(Values[float64](b)[j]))
	case types.LayoutInterval:
		return Values[types.Span](a)[i].Length().Compare(Values[types.Span](b)[j].Length())
	}
	switch {
	case a.Type.Bytewise():
		return strings.Compare(a.String(i), b.String(j))
	case a.Type.Is(types.KindChar):
		return strings.Compare(unpadded(a.String(i)), unpadded(b.String(j)))
	}
	return types.Compare(a.Type, a.Peek(i), b.Peek(j))
}

func unpadded(s string) string {
	for len(s) > 0 && s[len(s)-1] == ' ' {
		s = s[:len(s)-1]
	}
	return s
}

func compareNumerics(a *Vector, i int, b *Vector, j int) int {
	if scale := max(a.Scale, b.Scale); a.IsScaled() && b.IsScaled() {
		if a.Layout == types.LayoutInt64 && b.Layout == types.LayoutInt64 && types.Pow10[scale].IsInt64() {
			return types.Mul64(Values[int64](a)[i], int64(types.Pow10[scale-a.Scale].Lo)).Compare(types.Mul64(Values[int64](b)[j], int64(types.Pow10[scale-b.Scale].Lo)))
		}
		left, leftFits := a.Scaled(i).MulChecked(types.Pow10[scale-a.Scale])
		right, rightFits := b.Scaled(j).MulChecked(types.Pow10[scale-b.Scale])
		if leftFits && rightFits {
			return left.Compare(right)
		}
	}
	return types.Compare(a.Type, a.Peek(i), b.Peek(j))
}

// TrueRows returns, in scratch, the rows at which marks is true.
func TrueRows(marks []bool, scratch []int32) []int32 {
	return kernel.Rows(marks, true, Sized(scratch, len(marks)))
}

// Bit returns 1 for true and 0 for false, without a branch.
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
