package generic

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	function.Declare("merged_once", types.Int8, function.Try2(mergedOnce), types.Int8, types.Int8).Internal = true
	f := function.Declare("refuse_row", types.Bool, function.RowWise(refuseRow), types.Any)
	f.Variadic, f.CalledOnNull, f.Internal, f.Volatility = true, true, true, function.Volatile
	// for_each_row is true, but not before there is a row.
	f = function.Declare("for_each_row", types.Bool, function.RowWise(func(*function.Call, int) (bool, error) { return true, nil }))
	f.Internal, f.Volatility = true, function.Volatile
}

// refuseRow fails with a SQLSTATE and a message. Any further arguments are the row that has broken a constraint.
func refuseRow(call *function.Call, row int) (bool, error) {
	refusal := sqlerr.New(sqlerr.Code(call.Args[0].String(row)), "%s", call.Args[1].String(row))
	if len(call.Args) == 2 {
		return false, refusal
	}
	return false, refusal.WithDetail("Failing row contains (%s).", codec.DescribeRow(call.Env, call.Args[2:], row))
}

// mergedOnce passes on the id of a row that MERGE changes, given how many times it would.
func mergedOnce(id, times int64) (int64, error) {
	if times > 1 {
		return 0, sqlerr.New(sqlerr.CardinalityViolation, "MERGE command cannot affect row a second time").
			WithHint("Ensure that not more than one source row matches any one target row.")
	}
	return id, nil
}
