package extension

import (
	"cmp"
	"iter"
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Crosstab names the internal set that pivots. The binder runs crosstab's queries as subqueries, and passes their rows as
// arrays of records: the source, how many columns are wanted, and perhaps the categories. Each row comes back as an array of texts.
const Crosstab = "crosstab_rows"

func init() {
	records := types.ArrayOf(types.Record)
	f := function.DeclareSet(Crosstab, types.ArrayOf(text), function.Listed(pivot), records, types.Int4, records)
	f.Internal, f.CalledOnNull, f.Volatility = true, true, function.Stable
}

// textRows yields the fields of an array of records, as texts.
func textRows(env *function.Env, array string) iter.Seq[[]types.Value] {
	return func(yield func([]types.Value) bool) {
		for _, rest := types.CutDimensions(array, nil); rest != ""; {
			record, _ := rest.NextBytes()
			var fields []types.Value
			for _, field := range types.Record.Fields(record) {
				if field.Value.Null {
					fields = append(fields, types.Null)
				} else {
					fields = append(fields, types.Value{Bytes: codec.FormatValue(env, field.Type, field.Value)})
				}
			}
			if !yield(fields) {
				return
			}
		}
	}
}

// pivot gives a row for each run of source rows with one name. Without categories, values fill its columns from the left.
func pivot(env *function.Env, args []*vector.Vector, row int) (rows []types.Value, err error) {
	width := int(args[1].Integer(row))
	var places map[string]int
	if !args[2].IsNull(row) {
		if places, err = categoryPlaces(env, args[2].String(row)); err != nil {
			return nil, err
		}
	}
	var current []types.Value
	var filled, size int
	var meter memory.Meter
	finish := func() {
		if current != nil {
			rows = append(rows, types.List(current).Value(text))
			size += len(rows[len(rows)-1].Bytes)
		}
	}
	for fields := range textRows(env, args[0].String(row)) {
		leading := len(fields) - 2 // the name and any extra columns
		switch {
		case places != nil && len(places) == 0:
			return nil, sqlerr.New(sqlerr.CardinalityViolation, "crosstab categories query must return at least one row")
		case places != nil && width != leading+len(places):
			return nil, sqlerr.New(sqlerr.DatatypeMismatch, "invalid crosstab return type").
				WithDetail("Return row must have %d columns, not %d.", leading+len(places), width)
		case current == nil || current[0] != fields[0]:
			finish()
			current, filled = slices.Repeat([]types.Value{types.Null}, width), 0
			copy(current, fields[:leading])
		}
		place, wanted := filled, leading+filled < width
		if places != nil {
			place, wanted = places[fields[leading].Bytes]
			wanted = wanted && !fields[leading].Null
		}
		if wanted {
			current[leading+place] = fields[leading+1]
		}
		filled++
		if err := cmp.Or(env.Poll(), meter.Reach(size)); err != nil {
			return nil, err
		}
	}
	finish()
	return rows, nil
}

func categoryPlaces(env *function.Env, array string) (map[string]int, error) {
	places := map[string]int{}
	for fields := range textRows(env, array) {
		if _, taken := places[fields[0].Bytes]; fields[0].Null {
			return nil, sqlerr.New(sqlerr.NullValueNotAllowed, "crosstab category value must not be null")
		} else if taken {
			return nil, sqlerr.New(sqlerr.DuplicateObject, "duplicate category name")
		}
		places[fields[0].Bytes] = len(places)
	}
	return places, nil
}
