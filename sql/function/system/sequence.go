package system

import (
	"context"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Sequences is the part of a Session that draws numbers.
type Sequences interface {
	// NextValues fills values with a sequence's next ones.
	NextValues(ctx context.Context, sequence catalog.ID, values []int64) error
	// CurrentValue returns the session's last value of a sequence, or for 0, of the one that it last drew from.
	CurrentValue(sequence catalog.ID) (int64, error)
	Position(sequence catalog.ID) (catalog.Position, error)
	SetValue(ctx context.Context, sequence catalog.ID, position catalog.Position) error
}

func init() {
	next := function.Declare("nextval", types.Int8, function.Stateless(nextValues), types.RegClass)
	next.Volatility, next.OnCoordinator, next.Advances = function.Volatile, true, true
	for _, f := range []*function.Scalar{
		next,
		declare("currval", types.Int8, function.Volatile, currentValue, types.RegClass),
		declare("lastval", types.Int8, function.Volatile, currentValue),
		declare("setval", types.Int8, function.Volatile, setValue, types.RegClass, types.Int8),
		declare("setval", types.Int8, function.Volatile, setValue, types.RegClass, types.Int8, types.Bool),
	} {
		f.Sequential = true
	}
	declare("pg_sequence_last_value", types.Int8, function.Volatile, ofPosition(func(p catalog.Position) types.Value {
		return types.Value{Int: p.Last, Null: !p.Called}
	}), types.RegClass)
	// These are a sequence's columns.
	declare("sequence_last_value", types.Int8, function.Volatile, ofPosition(func(p catalog.Position) types.Value {
		return types.Value{Int: p.Last}
	}), types.RegClass).Internal = true
	declare("sequence_is_called", types.Bool, function.Volatile, ofPosition(func(p catalog.Position) types.Value {
		return types.BoolValue(p.Called)
	}), types.RegClass).Internal = true
}

func ofPosition(part func(catalog.Position) types.Value) func(call) (types.Value, error) {
	return func(c call) (types.Value, error) {
		position, err := c.Position(catalog.ID(c.args[0].Int))
		return part(position), err
	}
}

// nextValues draws at once for each run of rows that name one sequence, which is usually the whole batch.
func nextValues(batch *function.Call) error {
	session, ok := batch.Env.Session.(Session)
	if !ok {
		return sqlerr.Internal("nextval was called away from its session")
	}
	ids, values := vector.Values[int64](batch.Args[0]), vector.Extend[int64](batch.Out, batch.Len)
	for from, to := 0, 0; from < batch.Len; from = to {
		for to < batch.Len && ids[to] == ids[from] {
			to++
		}
		if err := session.NextValues(batch.Env.Context, catalog.ID(ids[from]), values[from:to]); err != nil {
			return err
		}
	}
	return nil
}

func currentValue(c call) (value types.Value, err error) {
	var id catalog.ID
	if len(c.args) > 0 {
		id = catalog.ID(c.args[0].Int)
	}
	value.Int, err = c.CurrentValue(id)
	return value, err
}

func setValue(c call) (types.Value, error) {
	position := catalog.Position{Last: c.args[1].Int, Called: len(c.args) == 2 || c.args[2].Int != 0}
	return c.args[1], c.SetValue(c.ctx, catalog.ID(c.args[0].Int), position)
}
