// Package series declares generate_series.
package series

import (
	"cmp"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

var errZeroStep = invalid("step size cannot equal zero")

func invalid(format string, args ...any) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, format, args...)
}

func init() {
	for t, generator := range map[types.Type]func() function.Generator{
		types.Int4:    func() function.Generator { return new(integers[int32]) },
		types.Int8:    func() function.Generator { return new(integers[int64]) },
		types.Numeric: func() function.Generator { return new(decimals) },
	} {
		declare(t, generator, t, t)
		declare(t, generator, t, t, t)
	}
	generator := func() function.Generator { return new(timestamps) }
	local, zoned := types.Timestamp, types.TimestampTZ
	declare(local, generator, local, local, types.Interval)
	declare(zoned, generator, zoned, zoned, types.Interval).Volatility = function.Stable
	declare(zoned, generator, zoned, zoned, types.Interval, types.Text)
}

func declare(result types.Type, generator func() function.Generator, args ...types.Type) *function.Set {
	f := function.DeclareSet("generate_series", result, generator, args...)
	f.Series = true
	return f
}

type integers[T int32 | int64] struct {
	next, step T
	further    uint64 // the values after next, whose count plus one may not fit
	done       bool
}

func (g *integers[T]) Start(_ *function.Env, args []*vector.Vector, row int) error {
	first, last := vector.Values[T](args[0])[row], vector.Values[T](args[1])[row]
	g.next, g.step = first, 1
	if len(args) > 2 {
		g.step = vector.Values[T](args[2])[row]
	}
	switch distance := uint64(last) - uint64(first); {
	case g.step > 0:
		g.further, g.done = distance/uint64(g.step), first > last
	case g.step < 0:
		g.further, g.done = -distance/-uint64(g.step), first < last
	default:
		return errZeroStep
	}
	return nil
}

func (g *integers[T]) Next(out []*vector.Builder, limit int) (int, error) {
	if g.done {
		return 0, nil
	}
	g.done = g.further < uint64(limit)
	if g.done {
		limit = int(g.further) + 1
	}
	values, next, step := vector.Extend[T](out[0], limit), g.next, g.step
	for i := range values {
		values[i], next = next, next+step
	}
	g.next, g.further = next, g.further-uint64(limit)
	return limit, nil
}

type decimals struct{ next, last, step types.Decimal }

func (g *decimals) Start(_ *function.Env, args []*vector.Vector, row int) error {
	g.step = types.NewDecimal(1, 0)
	fields, names := [...]*types.Decimal{&g.next, &g.last, &g.step}, [...]string{"start value", "stop value", "step size"}
	for i, arg := range args {
		*fields[i] = arg.Decimal(row)
		switch fields[i].Class {
		case types.NaN:
			return invalid("%s cannot be NaN", names[i])
		case types.PositiveInfinity, types.NegativeInfinity:
			return invalid("%s cannot be infinity", names[i])
		}
	}
	if g.step.Sign() == 0 {
		return errZeroStep
	}
	return nil
}

func (g *decimals) Next(out []*vector.Builder, limit int) (n int, _ error) {
	for ; n < limit && g.next.Compare(g.last) != g.step.Sign(); n++ {
		out[0].AppendDecimal(g.next)
		g.next = g.next.Add(g.step)
	}
	return n, nil
}

type timestamps struct {
	next, last int64
	step       types.Span
	direction  int
	zone       *calendar.Zone
}

func (g *timestamps) Start(env *function.Env, args []*vector.Vector, row int) (err error) {
	g.next, g.last, g.step = args[0].Peek(row).Int, args[1].Peek(row).Int, args[2].Peek(row).Span
	g.direction = g.step.Length().Compare(types.Int128{})
	switch {
	case g.direction == 0:
		return errZeroStep
	case calendar.InfiniteSign(g.step) != 0:
		return invalid("step size cannot be infinite")
	case len(args) > 3:
		g.zone, err = calendar.FindZone(args[3].String(row))
	case args[0].Type.Kind == types.KindTimestampTZ:
		g.zone = calendar.ZoneOf(&env.Settings)
	default:
		g.zone = calendar.UTC
	}
	return err
}

func (g *timestamps) Next(out []*vector.Builder, limit int) (n int, err error) {
	for ; err == nil && n < limit && cmp.Compare(g.next, g.last) != g.direction; n++ {
		vector.Append(out[0], g.next)
		g.next, err = calendar.Add(g.next, g.step, g.zone)
	}
	return n, err
}
