package block

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// maxBoundBytes is the length at which a string that bounds a block is cut short.
const maxBoundBytes = 64

// description is what is known of one column of some rows.
type description struct {
	column          catalog.Column
	rows, values    int
	bytes           int64
	least, greatest types.Value
}

func (d *description) appendBounds(dst []byte) []byte {
	return appendValue(appendValue(dst, d.column.Type, d.least), d.column.Type, d.greatest)
}

// tally describes one column of any number of blocks.
type tally struct {
	description
	sketch sketch
}

func newTallies(columns []catalog.Column) []tally {
	tallies := make([]tally, len(columns))
	for i, column := range columns {
		tallies[i].description = description{column: column, least: types.Null, greatest: types.Null}
	}
	return tallies
}

func summarize(tallies []tally) Summary {
	summary := make(Summary, len(tallies))
	for i := range tallies {
		summary[i] = tallies[i].summary("")
	}
	return summary
}

func (t *tally) summary(path string) ColumnSummary {
	return ColumnSummary{FieldOf(t.column), path, t.appendBounds(nil), int64(t.rows), int64(t.values), t.bytes, slices.Clone(t.sketch[:])}
}

// describer holds the scratch space of describing. Its zero value is ready.
type describer struct {
	hasher vector.Hasher
	rows   []int32
}

// present returns the rows of v that are not null, without codes. It uses spare if v is not that already.
func present(v *vector.Vector, spare *vector.Builder, rows *[]int32) *vector.Vector {
	values := *v
	values.Nulls = nil
	switch {
	case vector.CountMarks(v.Nulls) > 0:
		*rows = vector.FalseRows(v.Nulls, *rows)
		spare.AppendRows(&values, *rows)
	case v.Codes != nil:
		spare.AppendVector(&values)
	default:
		return &values
	}
	return spare.Vector()
}

// describe adds a block's column to a tally. It looks at the present values through distinct, which is they or their dictionary.
func (s *describer) describe(total *tally, rows int, values, distinct *vector.Vector) description {
	d := description{column: total.column, rows: rows, values: values.Len, least: types.Null, greatest: types.Null}
	if values.Len > 0 {
		d.bytes = int64(values.Len * values.Layout.Width())
		if d.bytes == 0 {
			d.bytes = values.Offsets[values.Len] - values.Offsets[0]
		}
		d.least, d.greatest = boundsOf(distinct)
		s.addToSketch(&total.sketch, *distinct)
	}
	total.rows, total.values, total.bytes = total.rows+rows, total.values+d.values, total.bytes+d.bytes
	total.least, total.greatest = outer(d.column.Type, total.least, d.least, -1), outer(d.column.Type, total.greatest, d.greatest, 1)
	return d
}

func (s *describer) addToSketch(to *sketch, v vector.Vector) {
	// These hash faster as plainer types, and as consistently: a column has one padding and one declared scale.
	switch numeric := v.Type.Is(types.KindNumeric); {
	case numeric && v.Layout == types.LayoutInt64 && v.Type.Mod.Set:
		v.Type = types.Int8
	case !numeric && v.Layout == types.LayoutBytes:
		v.Type = types.Bytea
	}
	var part vector.Vector
	key := []*vector.Vector{&part}
	for from := 0; from < v.Len; from += vector.BatchSize {
		part = v.Slice(from, min(from+vector.BatchSize, v.Len))
		to.add(s.hasher.Hash(key, part.Len))
	}
}

// boundsOf returns values that no row of v lies beyond, or nulls. v has rows, and no nulls.
func boundsOf(v *vector.Vector) (least, greatest types.Value) {
	switch {
	case v.Layout == types.LayoutInt32:
		return integerBounds[int32](v)
	case v.Layout == types.LayoutInt64:
		return integerBounds[int64](v)
	case v.Layout == types.LayoutFloat64:
		return floatBounds(vector.Values[float64](v))
	case v.Layout != types.LayoutBytes || v.Type.Is(types.KindNumeric) || v.Type.Category() == types.CategoryNetwork:
		return comparedBounds(v)
	case v.Type.Category() == types.CategoryString && !v.Type.Is(types.KindCIText) || v.Type.Is(types.KindBytea):
		return stringBounds(v)
	default:
		return types.Null, types.Null
	}
}

func extremes[T int32 | int64](values []T) (least, greatest T) {
	least, greatest = values[0], values[0]
	for _, value := range values {
		least, greatest = min(least, value), max(greatest, value)
	}
	return least, greatest
}

func integerBounds[T int32 | int64](v *vector.Vector) (least, greatest types.Value) {
	low, high := extremes(vector.Values[T](v))
	both := vector.Vector{Type: v.Type, Layout: v.Layout, Scale: v.Scale, Len: 2, Data: recast[byte]([]T{low, high})}
	return both.Value(0), both.Value(1)
}

func floatBounds(values []float64) (least, greatest types.Value) {
	low, high := types.FloatKey(values[0]), types.FloatKey(values[0])
	least.Float, greatest.Float = values[0], values[0]
	for _, value := range values {
		if key := types.FloatKey(value); key < low {
			low, least.Float = key, value
		} else if key > high {
			high, greatest.Float = key, value
		}
	}
	return least, greatest
}

func comparedBounds(v *vector.Vector) (least, greatest types.Value) {
	low, high := 0, 0
	for row := range v.Len {
		if vector.CompareRows(v, row, v, low) < 0 {
			low = row
		} else if vector.CompareRows(v, row, v, high) > 0 {
			high = row
		}
	}
	// A numeric can run to kilobytes.
	short := func(row int) types.Value {
		if value := v.Value(row); len(value.Bytes) <= maxBoundBytes {
			return value
		}
		return types.Null
	}
	return short(low), short(high)
}

func stringBounds(v *vector.Vector) (least, greatest types.Value) {
	padded := v.Type.Is(types.KindChar)
	var low, high string
	for row := range v.Len {
		s := v.Entry(row)
		if padded {
			s = strings.TrimRight(s, " ")
		}
		switch {
		case row == 0:
			low, high = s, s
		case s != "" && high != "" && s[0] < high[0] && (low == "" || s[0] > low[0]):
		case s < low:
			low = s
		case s > high:
			high = s
		}
	}
	return types.Value{Bytes: strings.Clone(shorten(low))}, shortAbove(high)
}

// shorten returns a prefix of s that does not end inside a character.
func shorten(s string) string {
	if len(s) <= maxBoundBytes {
		return s
	}
	end := maxBoundBytes
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end]
}

// shortAbove returns a short string that is not below s, or null if it finds none.
func shortAbove(s string) types.Value {
	if len(s) <= maxBoundBytes {
		return types.Value{Bytes: strings.Clone(s)}
	}
	for prefix := shorten(s); prefix != ""; {
		last, size := utf8.DecodeLastRuneInString(prefix)
		prefix = prefix[:len(prefix)-size]
		// A final space would count for nothing in a char(n).
		if next := last + 1; last != utf8.RuneError && next != ' ' && utf8.ValidRune(next) {
			return types.Value{Bytes: prefix + string(next)}
		}
	}
	return types.Null
}
