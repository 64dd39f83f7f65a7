package types

// Layout is the physical form of a value.
//
// An int2 is held in 32 bits, and a float4 in a float64 rounded to single
// precision: fewer layouts mean fewer kernels. Dates count days and timestamps
// microseconds from 1970-01-01, as Parquet does; the extreme integers stand for
// the infinities.
type Layout uint8

// The layouts, and the Go type of each.
const (
	LayoutBytes    Layout = iota // string
	LayoutBool                   // bool
	LayoutInt32                  // int32
	LayoutInt64                  // int64
	LayoutInt128                 // Int128, for numerics only
	LayoutFloat64                // float64
	LayoutInterval               // Span
)

var widths = [...]int{LayoutBool: 1, LayoutInt32: 4, LayoutInt64: 8, LayoutInt128: 16, LayoutFloat64: 8, LayoutInterval: 16}

// Width returns the bytes that one value takes, or 0 if that varies.
func (l Layout) Width() int { return widths[l] }

// Span is the value of an interval.
type Span struct {
	Months int32
	Days   int32
	Micros int64
}

// MicrosPerDay is the length of a day without a clock change.
const MicrosPerDay = 24 * 60 * 60 * 1_000_000

// Length is what intervals are compared by: microseconds, at 30 days a month.
func (s Span) Length() Int128 {
	days := int64(s.Months)*30 + int64(s.Days)
	return Mul64(days, MicrosPerDay).Add(Int128From(s.Micros))
}

// Value is one value outside a vector: a constant, a bound, an array element.
// Its type, kept elsewhere, says which field holds it.
type Value struct {
	Null  bool
	Int   int64 // LayoutBool (0 or 1), LayoutInt32 and LayoutInt64
	Float float64
	Span  Span
	Bytes string // LayoutBytes; a numeric is an encoded Decimal
}

// Null is the null of every type.
var Null = Value{Null: true}

// BoolValue returns b as a Value.
func BoolValue(b bool) Value {
	if b {
		return Value{Int: 1}
	}
	return Value{}
}

// FromUnsigned returns the integer that holds n, so that the two sort alike.
func FromUnsigned(n uint64) int64 { return int64(n ^ 1<<63) }

// ToUnsigned reverses FromUnsigned.
func ToUnsigned(held int64) uint64 { return uint64(held) ^ 1<<63 }
