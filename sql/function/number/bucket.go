package number

import (
	"math"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	for _, t := range []types.Type{types.Float8, types.Numeric} {
		function.Declare("width_bucket", types.Int4, function.RowWise(widthBucket), t, t, t, types.Int4)
	}
}

func badBuckets(message string) (int32, error) {
	return 0, sqlerr.New(sqlerr.InvalidArgumentForWidthBucket, "%s", message)
}

// classOf tells the special values of a float or a numeric from the ordinary.
func classOf(v *vector.Vector, row int) types.DecimalClass {
	if v.Layout == types.LayoutBytes || v.Layout == types.LayoutFloat64 && !(math.Abs(vector.Values[float64](v)[row]) <= math.MaxFloat64) {
		return numberAsDecimal(v, row).Class
	}
	return types.Finite
}

func widthBucket(call *function.Call, row int) (int32, error) {
	value, first, last, count := call.Args[0], call.Args[1], call.Args[2], vector.Values[int32](call.Args[3])[row]
	direction := vector.CompareRows(last, row, first, row)
	switch {
	case count <= 0:
		return badBuckets("count must be greater than zero")
	case max(classOf(value, row), classOf(first, row), classOf(last, row)) == types.NaN:
		return badBuckets("operand, lower bound, and upper bound cannot be NaN")
	case classOf(first, row) != types.Finite || classOf(last, row) != types.Finite:
		return badBuckets("lower and upper bounds must be finite")
	case direction == 0:
		return badBuckets("lower bound cannot equal upper bound")
	case vector.CompareRows(value, row, first, row) == -direction:
		return 0, nil
	case vector.CompareRows(value, row, last, row) != -direction:
		return narrowed[int32](types.Int128From(int64(count)+1), types.Int4)
	case value.Layout == types.LayoutFloat64:
		return floatBucket(value.Peek(row).Float, first.Peek(row).Float, last.Peek(row).Float, count), nil
	}
	if bucket, fits := scaledBucket(value, first, last, row, count); fits {
		return bucket, nil
	}
	start := first.Decimal(row)
	scaledDistance := value.Decimal(row).Sub(start).Mul(types.NewDecimal(int64(count), 0))
	return int32(scaledDistance.Quo(last.Decimal(row).Sub(start), 0, types.Floor).Coef.Int64()) + 1, nil
}

// scaledBucket takes numerics in int64, whose differences cannot overflow 128 bits at one scale.
func scaledBucket(value, first, last *vector.Vector, row int, count int32) (int32, bool) {
	scale := max(value.Scale, first.Scale, last.Scale)
	if scale > maxNarrowDigits || value.Layout != types.LayoutInt64 || first.Layout != value.Layout || last.Layout != value.Layout {
		return 0, false
	}
	at := func(v *vector.Vector) types.Int128 {
		return types.Mul64(vector.Values[int64](v)[row], narrowPow10(scale-v.Scale))
	}
	scaledDistance, fits := at(value).Sub(at(first)).MulChecked(types.Int128From(int64(count)))
	if !fits {
		return 0, false
	}
	return int32(scaledDistance.Quo(at(last).Sub(at(first)), types.Floor).Lo) + 1, true
}

func floatBucket(value, first, last float64, count int32) int32 {
	if isInf(last - first) {
		value, first, last = value/2, first/2, last/2
	}
	return min(int32(float64(count)*((value-first)/(last-first))), count-1) + 1
}
