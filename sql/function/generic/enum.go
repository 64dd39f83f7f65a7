package generic

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	enum := types.AnyElement
	declareOfEnum("enum_first", enum, member(func(int) int { return 0 }), enum)
	declareOfEnum("enum_last", enum, member(func(count int) int { return count - 1 }), enum)
	declareOfEnum("enum_range", types.ArrayOf(enum), membersWithin, enum)
	declareOfEnum("enum_range", types.ArrayOf(enum), membersWithin, enum, enum)
}

type enumBody func(members []types.Member, call *function.Call, row int) (types.Value, error)

// declareOfEnum declares a function that is given all the values of its arguments' type.
func declareOfEnum(name string, result types.Type, body enumBody, args ...types.Type) {
	f := function.Declare(name, result, function.RowWise(func(call *function.Call, row int) (types.Value, error) {
		return body(call.Args[0].Type.Defined.Members, call, row)
	}), args...)
	f.CalledOnNull, f.Volatility, f.Admits = true, function.Stable, func(t types.Type) bool { return t.Is(types.KindEnum) }
}

func member(place func(count int) int) enumBody {
	return func(members []types.Member, call *function.Call, _ int) (types.Value, error) {
		if len(members) == 0 {
			return types.Null, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "enum %s contains no values", call.Args[0].Type)
		}
		m := members[place(len(members))]
		return types.Value{Bytes: m.Key}, call.Env.CheckCommitted(call.Args[0].Type.Defined, m)
	}
}

// membersWithin takes a null end for no limit. A single argument gives only the type.
func membersWithin(members []types.Member, call *function.Call, row int) (types.Value, error) {
	from, to := types.Null, types.Null
	if len(call.Args) == 2 {
		from, to = call.Args[0].Peek(row), call.Args[1].Peek(row)
	}
	var within []types.Value
	for _, m := range members {
		if (from.Null || m.Key >= from.Bytes) && (to.Null || m.Key <= to.Bytes) {
			if err := call.Env.CheckCommitted(call.Args[0].Type.Defined, m); err != nil {
				return types.Null, err
			}
			within = append(within, types.Value{Bytes: m.Key})
		}
	}
	return types.List(within).Value(call.Args[0].Type), nil
}
