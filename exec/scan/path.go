package scan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/shred"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/cache"
)

// wantedColumns returns what each of a scan's columns is read from.
func wantedColumns(env *function.Env, node *plan.Scan) []block.Wanted {
	all := make([]block.Wanted, len(node.Read))
	for i, column := range node.Read {
		all[i].Column = column.Stored
		if p := column.Path; p != nil {
			all[i] = block.Wanted{Column: p.Of, Path: p.Path, Name: p.Key()}
			if readsMoments(p) {
				all[i].Name += env.Settings.TimeZone + "\x00" + env.Settings.DateStyle
			}
		}
	}
	return all
}

// readsMoments reports whether a path is cast to a date or a time, the only thing that the planner lets depend on the session.
func readsMoments(p *plan.Path) bool { return p.Value.Type.Category() == types.CategoryDatetime }

// pathColumn returns the current block's values, or errors, of one of the scan's paths.
func (r *reader) pathColumn(position int) (block.Pinned, error) {
	env, wanted, path := r.task.Env, r.wanted[position], r.node.Read[position].Path
	derive := func() (*block.Derived, cache.Pin, error) {
		return r.blocks.Derive(env.Context, r.current.index, r.current.place, wanted, env.Settings.EnableBlockCache, func(account *memory.Account) (*block.Derived, error) {
			d := derivation{reader: r, path: path, wanted: wanted, kept: account, scratch: account.Child("a path being read", 0)}
			defer d.scratch.Close()
			return d.run()
		})
	}
	derived, pin, err := derive()
	if err == nil && derived.Timed {
		pin.Release()
		wanted.Name += env.TransactionStart.String()
		derived, pin, err = derive()
	}
	switch {
	case err != nil:
		return block.Pinned{}, err
	case path.Errors:
		return block.Pinned{Packed: derived.Errors, Pin: pin}, nil
	}
	return block.Pinned{Packed: derived.Values, Pin: pin}, nil
}

// derivation computes a path's column for one block. Rows that the query drops or may not see are among
// those, so a data error is only noted, and the plan raises it if the expression is evaluated for that row.
type derivation struct {
	*reader
	path          *plan.Path
	wanted        block.Wanted
	kept, scratch *memory.Account
	timed         bool
}

func (d *derivation) find(numerics bool) (block.Found, error) {
	env := d.task.Env
	return d.blocks.Find(env.Context, d.fetched, d.current.index, d.current.place, d.wanted, numerics, env.Settings.EnableBlockCache, d.scratch)
}

func (d *derivation) run() (*block.Derived, error) {
	value, numerics := d.path.Value, d.convertsNumbers()
	found, err := d.find(numerics)
	if err != nil {
		return nil, err
	}
	defer found.Release()
	if numerics {
		value = expr.Cast(expr.Column{ID: plan.PathSubject.ID, Type: types.Numeric}.Ref(), value.Type)
	}
	evaluate := d.evaluate
	if d.path.Each {
		evaluate = d.evaluateEach
	}
	values, errors, err := evaluate(value, found.Entries)
	if err != nil {
		return nil, err
	}
	derived := &block.Derived{Values: d.packed(d.spread(values, found.Codes)), Timed: d.timed}
	if d.path.Fallible {
		derived.Errors = d.packed(d.spread(errors, found.Codes))
	}
	return derived, nil
}

// packed packs a result that is going to be cached.
func (d *derivation) packed(v *vector.Vector) vector.Packed {
	if !d.task.Env.Settings.EnableBlockCache {
		return vector.AsPacked(v)
	}
	return vector.Pack(v, d.kept)
}

// convertsNumbers reports whether the block holds the path as numerics that can be cast without being spelled out, and without fail.
func (d *derivation) convertsNumbers() bool {
	_, known := pathExtent(d.path, d.current.index, d.current.place)
	return known && d.path.View == plan.NumberView
}

// evaluate returns a value for each of some entries, and the packed errors as far as the last one.
func (d *derivation) evaluate(value *expr.Expr, entries *vector.Vector) (values, errors *vector.Builder, _ error) {
	program := expr.Compile(d.task.Env, []*expr.Expr{value}, []expr.Column{plan.PathSubject})
	values, errors = vector.NewBuilder(value.Type, d.scratch), vector.NewBuilder(types.Bytea, d.scratch)
	var slicer vector.BatchPicker
	columns := []*vector.Vector{entries}
	// A batch that fails is tried again an entry at a time.
	for from, singly := 0, 0; from < entries.Len; {
		to := min(from+vector.BatchSize, entries.Len)
		if from < singly {
			to = from + 1
		}
		results, err := program.Eval(slicer.Slice(columns, from, to))
		switch failure := sqlerr.AsDataError(err); {
		case err == nil:
			values.AppendVector(results[0])
		case failure == nil || !d.path.Fallible:
			return nil, nil, err
		case to-from > 1:
			singly = to
			continue
		default:
			values.AppendNull()
			padWithNulls(errors, from)
			errors.AppendString(failure.Pack())
		}
		if err := d.task.Err(); err != nil {
			return nil, nil, err
		}
		from = to
	}
	for entry := 0; entry < entries.Len && readsMoments(d.path) && !d.timed; entry++ {
		text, _ := jsontext.Text(entries.Entry(entry)) // canonical JSON has no bad escape
		d.timed = codec.ReadsClock(text)
	}
	return values, errors, nil
}

func padWithNulls(b *vector.Builder, rows int) {
	if short := rows - b.Len(); short > 0 {
		b.AppendNulls(short)
	}
}

// evaluateEach is evaluate for the elements of arrays, and gives arrays. That of the errors is null if an entry has none.
func (d *derivation) evaluateEach(value *expr.Expr, entries *vector.Vector) (values, errors *vector.Builder, _ error) {
	elements, counts := vector.NewBuilder(types.JSONB, d.scratch), memory.Zeroed[int](d.scratch, entries.Len)
	for entry := range counts {
		if jsontext.KindOf(entries.Entry(entry)) != jsontext.Array {
			continue
		}
		for element := range jsontext.Elements(entries.Entry(entry)) {
			reached := shred.Follow(element, d.path.Within)
			elements.AppendValue(types.Value{Bytes: reached, Null: reached == ""})
			counts[entry]++
		}
	}
	values, errors, err := d.evaluate(value, elements.Vector())
	if err != nil {
		return nil, nil, err
	}
	if errors.Len() > 0 {
		padWithNulls(errors, elements.Len())
	}
	return d.arraysOf(values.Vector(), counts, true), d.arraysOf(errors.Vector(), counts, false), nil
}

// arraysOf cuts values into arrays of some lengths. An empty one is null, and so is one of nulls alone unless those count.
func (d *derivation) arraysOf(values *vector.Vector, lengths []int, nullsCount bool) *vector.Builder {
	arrays, from := vector.NewBuilder(types.ArrayOf(values.Type), d.scratch), 0
	var encoded []byte
	for i := 0; i < len(lengths) && values.Len > 0; i++ {
		to := from + lengths[i]
		if from == to || !nullsCount && values.Nulls != nil && !slices.Contains(values.Nulls[from:to], false) {
			arrays.AppendNull()
		} else {
			encoded = types.AppendDimensions(encoded[:0], []types.Dimension{{Length: int32(to - from), Lower: 1}})
			for row := from; row < to; row++ {
				encoded = types.AppendElement(encoded, values.Type, values.Peek(row))
			}
			arrays.AppendBytes(encoded)
		}
		from = to
	}
	return arrays
}

// spread returns the result of each row's entry. It is null for a row without one, or whose entry lies beyond the results.
func (d *derivation) spread(results *vector.Builder, codes []int32) *vector.Vector {
	strings := results.Vector().Layout == types.LayoutBytes && !results.Type().Is(types.KindNumeric)
	coded, account := strings && 2*results.Len() <= len(codes), d.scratch
	if coded {
		account = d.kept
	}
	places, null := memory.Make[int32](account, len(codes)), int32(results.Len())
	for row, code := range codes {
		places[row] = int32(min(uint32(code), uint32(null))) // Missing is the greatest
	}
	if slices.Contains(places, null) {
		results.AppendNull()
	}
	entries, rows := *results.Vector(), vector.NewBuilder(results.Type(), d.kept)
	if vector.CountMarks(entries.Nulls) == 0 {
		entries.Nulls = nil
	}
	if !coded {
		rows.AppendRows(&entries, places)
		return rows.Vector()
	}
	nulls := entries.Nulls
	entries.Nulls = nil
	rows.AppendVector(&entries)
	v := rows.Vector()
	v.Len, v.Codes, v.Dictionary = len(places), places, vector.NewDictionaryID()
	if nulls != nil {
		v.Nulls = memory.Make[bool](d.kept, len(places))
		vector.Gather(v.Nulls, nulls, places)
	}
	return v
}
