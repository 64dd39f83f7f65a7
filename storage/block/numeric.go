package block

import (
	"encoding/binary"
	"math/big"
	"strings"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// The most digits that Parquet allows a decimal in 8 bytes and in 16.
const (
	narrowDigits = 18
	wideDigits   = 38
)

// decimalForm is the Parquet type that one file gives a numeric column:
// DECIMAL(Precision, Scale), or with no precision, text. Other columns have the zero form, or standardInterval.
type decimalForm struct {
	Precision, Scale uint8
}

func (f decimalForm) isText() bool { return f.Precision == 0 }
func (f decimalForm) isWide() bool { return f.Precision > narrowDigits }

// chooseForm returns the declared form of values if they fit it, and otherwise the narrowest that they do.
func chooseForm(t types.Type, values *vector.Vector) decimalForm {
	if !values.IsScaled() {
		return decimalForm{}
	}
	least, greatest := scaledExtremes(values)
	candidates := []int32{narrowDigits, wideDigits}
	if t.Mod.Set {
		candidates = []int32{min(t.Mod.Size, wideDigits), wideDigits}
	}
	for _, precision := range candidates {
		limit := types.Pow10[precision]
		if precision >= int32(values.Scale) && greatest.Compare(limit) < 0 && least.Compare(limit.Neg()) > 0 {
			return decimalForm{uint8(precision), values.Scale}
		}
	}
	return decimalForm{}
}

func scaledExtremes(v *vector.Vector) (least, greatest types.Int128) {
	if v.Layout == types.LayoutInt64 && v.Len > 0 {
		low, high := extremes(vector.Values[int64](v))
		return types.Int128From(low), types.Int128From(high)
	}
	for row := range v.Len {
		if value := v.Scaled(row); value.Compare(least) < 0 {
			least = value
		} else if value.Compare(greatest) > 0 {
			greatest = value
		}
	}
	return least, greatest
}

// narrowest returns numerics without nulls in the narrowest layout that holds them, using spare if that is not theirs.
func narrowest(v *vector.Vector, spare *vector.Builder) *vector.Vector {
	switch v.Layout {
	case types.LayoutBytes:
		for row := range v.Len {
			spare.AppendDecimal(v.Decimal(row))
		}
		return spare.Vector()
	case types.LayoutInt128:
		if least, greatest := scaledExtremes(v); least.IsInt64() && greatest.IsInt64() {
			spare.SetForm(types.LayoutInt64, v.Scale)
			narrow := vector.Extend[int64](spare, v.Len)
			for i, value := range vector.Values[types.Int128](v) {
				narrow[i] = int64(value.Lo)
			}
			narrowed := *spare.Vector()
			narrowed.Shown = v.Shown
			return &narrowed
		}
	}
	return v
}

func appendWideDecimals(dst []byte, v *vector.Vector) []byte {
	for row := range v.Len {
		value := v.Scaled(row)
		dst = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(value.Hi)), value.Lo)
	}
	return dst
}

func wideDecimal(stored [16]byte) types.Int128 {
	return types.Int128{Hi: int64(binary.BigEndian.Uint64(stored[:8])), Lo: binary.BigEndian.Uint64(stored[8:])}
}

// parseDecimal reverses types.Decimal.String.
func parseDecimal(text string) (types.Decimal, bool) {
	for _, class := range []types.DecimalClass{types.NaN, types.PositiveInfinity, types.NegativeInfinity} {
		if special := (types.Decimal{Class: class}); text == special.String() {
			return special, true
		}
	}
	whole, fraction, _ := strings.Cut(text, ".")
	coef, ok := new(big.Int).SetString(whole+fraction, 10)
	return types.Decimal{Coef: coef, Scale: len(fraction)}, ok
}
