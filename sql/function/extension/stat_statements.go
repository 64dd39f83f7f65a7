package extension

import (
	"context"
	"time"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// StatementTotals is what pg_stat_statements_reset needs of Env.Session.
type StatementTotals interface {
	// ResetTotals discards those of a role, a database and a query id. 0 stands for any.
	ResetTotals(ctx context.Context, role, database uint32, query int64) (time.Time, error)
}

func init() {
	parameters := []types.Type{types.OID, types.OID, types.Int8, types.Bool}
	for given := range len(parameters) + 1 {
		f := member(StatStatements).declare("pg_stat_statements_reset", types.TimestampTZ, function.RowWise(resetTotals), parameters[:given]...)
		f.Volatility, f.OnCoordinator = function.Volatile, true
	}
}

func resetTotals(call *function.Call, row int) (int64, error) {
	var args [4]int64
	for i, arg := range call.Args {
		args[i] = arg.Value(row).Int
	}
	totals, inSession := call.Env.Session.(StatementTotals)
	if !inSession {
		return 0, sqlerr.Unsupported("pg_stat_statements_reset outside a session")
	} else if args[3] != 0 {
		return 0, sqlerr.Unsupported("pg_stat_statements_reset with minmax_only")
	}
	at, err := totals.ResetTotals(call.Env.Context, uint32(args[0]), uint32(args[1]), args[2])
	return at.UnixMicro(), err
}
