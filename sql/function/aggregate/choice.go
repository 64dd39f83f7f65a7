package aggregate

import (
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	anyValue := mergesItself(declare("any_value", types.AnyElement, newFirst, types.AnyElement))
	// A part that saw no row gives null, so nulls lose when parts merge. Calls that
	// must all take their values from one row need an order, which keeps groups whole.
	function.Aggregates.Register(&function.Aggregate{
		Signature:      function.Signature{Name: "first_row", Args: anyValue.Args, Result: types.AnyElement, Internal: true},
		OrderSensitive: true, Yield: function.YieldsArgument, New: newFirst, Merge: anyValue,
	})
	single := function.Declare("single_row", types.AnyElement, function.Stateless(singleRow), types.AnyElement, types.Int8)
	single.Internal, single.CalledOnNull, single.Form = true, true, function.CheckedFirst
}

// singleRow gives the value of a scalar subquery, from its first value and its number of rows.
func singleRow(call *function.Call) error {
	for row, count := range vector.Values[int64](call.Args[1]) {
		if count > 1 && !call.Args[1].IsNull(row) {
			return sqlerr.New(sqlerr.CardinalityViolation, "more than one row returned by a subquery used as an expression")
		}
	}
	call.Out.AppendVector(call.Args[0])
	return nil
}

// choice is all but Add of an accumulator whose result is one of its inputs, of any type.
// Chosen values are appended to a vector, which is compacted when most of it is out of date.
type choice struct {
	account *memory.Account
	kept    *vector.Builder // row 0 is the null of groups that have chosen nothing
	// places is the row of kept that each group chose. Within Add, ^r stands for row r of the batch.
	places  []int32
	changed []int32 // the groups that have chosen from the batch
	rows    []int32
	nulls   bool // whether a null was chosen
}

func newChoice(t types.Type, account *memory.Account) choice {
	c := choice{account: account, kept: vector.NewBuilder(t, account)}
	c.kept.AppendNull()
	return c
}

func (c *choice) Resize(groups int) {
	if groups == 0 {
		c.kept.Reset()
		c.kept.AppendNull()
		c.nulls = false
	}
	c.places = memory.ResizeZeroed(c.account, c.places, groups)
}

func (c *choice) choose(g int32, row int) {
	if c.places[g] >= 0 {
		c.changed = append(c.changed, g)
	}
	c.places[g] = ^int32(row)
}

// keep copies the rows that were chosen from v.
func (c *choice) keep(v *vector.Vector) {
	c.rows = vector.Sized(c.rows, len(c.changed))
	for i, g := range c.changed {
		c.rows[i], c.places[g] = ^c.places[g], int32(c.kept.Len()+i)
		c.nulls = c.nulls || v.IsNull(int(c.rows[i]))
	}
	c.kept.AppendRows(v, c.rows)
	c.changed = c.changed[:0]
	const slack = 16
	if c.kept.Len() > 2*len(c.places)+slack {
		c.compact()
	}
}

func (c *choice) compact() {
	live := vector.NewBuilder(c.kept.Type(), c.account)
	live.AppendRows(c.kept.Vector(), []int32{0})
	live.AppendRows(c.kept.Vector(), c.places)
	c.kept.Free()
	c.kept = live
	for g, place := range c.places {
		c.places[g] = min(place, 1) * int32(g+1)
	}
}

func (c *choice) Emit(from, to int, out *vector.Builder) error {
	kept, places := *c.kept.Vector(), c.places[from:to]
	if !c.nulls && !slices.Contains(places, 0) {
		kept.Nulls = nil
	}
	out.AppendRows(&kept, places)
	return nil
}

// first chooses the first value that it is given.
type first struct{ choice }

func newFirst(_ *function.Env, args []types.Type, account *memory.Account) function.Accumulator {
	return &first{newChoice(args[0], account)}
}

func (f *first) Add(groups []int32, args []*vector.Vector) error {
	for row, g := range groups {
		if f.places[g] == 0 {
			f.choose(g, row)
		}
	}
	f.keep(args[0])
	return nil
}
