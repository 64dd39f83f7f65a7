package generic

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
)

func init() {
	enum := types.AnyElement
	declareOfEnum("enum_first", enum, member(func(int) int { return 0 }), enum)
	declareOfEnum("enum_last", enum, member(func(count int) int { return count - 1 }), enum)
	declareOfEnum("enum_range", types.ArrayOf(enum), membersWithin, enum)
	declareOfEnum("enum_range", types.ArrayOf(enum), membersWithin, enum, enum)
}

type enumBody func(members []types.Value, call *function.Call, row int) (types.Value, error)

// declareOfEnum declares a function that is given all the values of its arguments' type.
func declareOfEnum(name string, result types.Type, body enumBody, args ...types.Type) {
	function.Declare(name, result, function.RowWise(func(call *function.Call, row int) (types.Value, error) {
		t := call.Args[0].Type
		if !t.Is(types.KindEnum) {
			return types.Null, sqlerr.New(sqlerr.UndefinedFunction, "function %s(%s) does not exist", name, t.Base())
		}
		var members []types.Value
		for m := range t.Enum.Members() {
			members = append(members, types.Value{Bytes: m.Key})
		}
		return body(members, call, row)
	}), args...).CalledOnNull = true
}

func member(place func(count int) int) enumBody {
	return func(members []types.Value, call *function.Call, _ int) (types.Value, error) {
		if len(members) == 0 {
			return types.Null, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "enum %s contains no values", call.Args[0].Type)
		}
		return members[place(len(members))], nil
	}
}

// membersWithin takes a null end for no limit. A single argument gives only the type.
func membersWithin(members []types.Value, call *function.Call, row int) (types.Value, error) {
	from, to := types.Null, types.Null
	if len(call.Args) == 2 {
		from, to = call.Args[0].Peek(row), call.Args[1].Peek(row)
	}
	var within []types.Value
	for _, m := range members {
		if (from.Null || m.Bytes >= from.Bytes) && (to.Null || m.Bytes <= to.Bytes) {
			within = append(within, m)
		}
	}
	return types.List(within).Value(call.Args[0].Type), nil
}
