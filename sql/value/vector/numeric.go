package vector

import (
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
)

// IsScaled reports whether v is a numeric held in integers.
func (v *Vector) IsScaled() bool {
	return v.Type.Kind == types.KindNumeric && v.Layout != types.LayoutBytes
}

// Scaled returns a row of a numeric held in integers, at v.Scale.
func (v *Vector) Scaled(row int) types.Int128 {
	if v.Layout == types.LayoutInt64 {
		return types.Int128From(Values[int64](v)[row])
	}
	return Values[types.Int128](v)[row]
}

// ShownScale returns the digits that a row of a numeric held in integers has after the point.
func (v *Vector) ShownScale(row int) uint8 {
	if v.Shown != nil {
		return v.Shown[row]
	}
	return v.Scale
}

// Decimal returns a row of a numeric in any form.
func (v *Vector) Decimal(row int) types.Decimal {
	if v.Layout == types.LayoutBytes {
		return types.DecodeDecimal(v.String(row))
	}
	coef, shown := v.Scaled(row).Big(), v.ShownScale(row)
	if shown < v.Scale {
		coef.Quo(coef, types.BigPow10(int(v.Scale-shown)))
	}
	return types.Decimal{Coef: coef, Scale: int(shown)}
}

// scaledValue is Decimal(row).Value() for a numeric in integers.
func (v *Vector) scaledValue(row int) types.Value {
	coef, shown := v.Scaled(row), v.ShownScale(row)
	if shown < v.Scale {
		coef = coef.Quo(types.Pow10[v.Scale-shown], types.Nearest)
	}
	const longest = 20
	return types.Value{Bytes: string(types.AppendEncodedScaled(make([]byte, 0, longest), coef, int(shown)))}
}

// SetForm empties a numeric builder and chooses how it holds what comes next.
func (b *Builder) SetForm(layout types.Layout, scale uint8) {
	b.Reset()
	b.layout, b.scale = layout, scale
}

// Shown returns the display scales of all rows so far, for the caller to lower.
func (b *Builder) Shown() []uint8 {
	before := len(b.shown)
	b.shown = memory.Resize(b.account, b.shown, b.n)
	fill(b.shown[before:], b.scale)
	return b.shown
}

// AppendDecimal adds a numeric, widening the builder's form if it must.
func (b *Builder) AppendDecimal(d types.Decimal) {
	if d.Class == types.Finite && d.Scale <= types.MaxScale && b.layout != types.LayoutBytes {
		if coef, fits := types.Int128FromBig(d.Coef); fits {
			b.AppendScaled(coef, uint8(d.Scale))
			return
		}
	}
	b.encodeRows()
	var scratch [48]byte
	b.AppendBytes(d.AppendEncoded(scratch[:0]))
}

// AppendScaled adds the numeric coef × 10^-scale, widening the builder's form if it must.
func (b *Builder) AppendScaled(coef types.Int128, scale uint8) {
	if b.n == 0 {
		b.scale = scale
	}
	if !b.appendScaled(coef, scale, scale) {
		b.encodeRows()
		b.AppendDecimal(types.Decimal{Coef: coef.Big(), Scale: int(scale)})
	}
}

// appendScaled reports false, and adds nothing, if 128 bits cannot hold the rows at one scale.
func (b *Builder) appendScaled(coef types.Int128, scale, shown uint8) bool {
	if b.layout == types.LayoutBytes || scale > b.scale && !b.rescale(b.layout, scale) {
		return false
	}
	if scale < b.scale {
		var fits bool
		coef, fits = coef.MulChecked(types.Pow10[b.scale-scale])
		if !fits {
			return false
		}
	}
	if b.layout == types.LayoutInt64 && !coef.IsInt64() {
		b.rescale(types.LayoutInt128, b.scale)
	}
	if b.layout == types.LayoutInt64 {
		Append(b, int64(coef.Lo))
	} else {
		Append(b, coef)
	}
	if shown != b.scale {
		b.Shown()[b.n-1] = shown
	}
	return true
}

func (b *Builder) appendNumericRow(src *Vector, row int) {
	switch {
	case src.IsNull(row):
		b.AppendNull()
	case !src.IsScaled() || !b.appendScaled(src.Scaled(row), src.Scale, src.ShownScale(row)):
		b.AppendDecimal(src.Decimal(row))
	}
}

// adoptForm reports whether rows of src can be copied as they are, after
// widening b to src's form if that is all it takes.
func (b *Builder) adoptForm(src *Vector) bool {
	switch {
	case b.layout == src.Layout && b.scale == src.Scale:
		return true
	case !b.typ.Is(types.KindNumeric):
		panic("vector: appending " + src.Type.String() + " to " + b.typ.String())
	case b.n == 0:
		b.SetForm(src.Layout, src.Scale)
	case src.Layout == types.LayoutBytes:
		b.encodeRows()
	case b.layout != types.LayoutBytes && b.layout <= src.Layout && b.scale <= src.Scale:
		b.rescale(src.Layout, src.Scale)
	}
	return b.layout == src.Layout && b.scale == src.Scale
}

// rescale moves the rows to a larger scale in at least the given layout.
// It reports false, and changes nothing, if they do not fit in 128 bits.
func (b *Builder) rescale(layout types.Layout, scale uint8) bool {
	old, wider := b.Vector(), NewBuilder(b.typ, b.account)
	wider.SetForm(layout, scale)
	for row := range old.Len {
		if old.IsNull(row) {
			wider.AppendNull()
		} else if !wider.appendScaled(old.Scaled(row), old.Scale, old.ShownScale(row)) {
			wider.Free()
			return false
		}
	}
	b.Free()
	*b = *wider
	return true
}

// encodeRows moves the rows to the form that holds any numeric.
func (b *Builder) encodeRows() {
	if b.layout == types.LayoutBytes {
		return
	}
	old, encoded := b.Vector(), NewBuilder(b.typ, b.account)
	encoded.SetForm(types.LayoutBytes, 0)
	for row := range old.Len {
		encoded.appendNumericRow(old, row)
	}
	b.Free()
	*b = *encoded
}
