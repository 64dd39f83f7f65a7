package cast

import (
	"math"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	same := relabel(types.OID, types.OID, false)
	declareIntegerCasts(types.OID)
	for _, kind := range types.Kinds() {
		if t := (types.Type{Kind: kind}); t.NamesObject() {
			declareIntegerCasts(t)
			declare(types.OID, t, Implicit, same)
			declare(t, types.OID, Implicit, same)
		}
	}
	for a, b := range map[types.Type]types.Type{types.RegProc: types.RegProcedure, types.RegOper: types.RegOperator} {
		declare(a, b, Implicit, same)
		declare(b, a, Implicit, same)
	}
	for _, from := range []types.Kind{types.KindText, types.KindVarchar} {
		direct[[2]types.Kind{from, types.KindRegClass}] = conversion{Implicit, function.Stable, parse}
	}
	declare(types.XID8, types.XID, Explicit, function.Pure1(func(n int64) int64 { return int64(uint32(n)) }))
	declare(types.NodeTree, types.Text, Implicit, same)
}

func declareIntegerCasts(oid types.Type) {
	wrap := function.Pure1(func(n int32) int64 { return int64(uint32(n)) })
	declare(types.Int2, oid, Implicit, wrap)
	declare(types.Int4, oid, Implicit, wrap)
	declare(types.Int8, oid, Implicit, function.Try1(func(n int64) (int64, error) {
		if n < 0 || n > math.MaxUint32 {
			return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, "OID out of range")
		}
		return n, nil
	}))
	declare(oid, types.Int4, Assignment, function.Pure1(func(n int64) int32 { return int32(n) }))
	declare(oid, types.Int8, Assignment, relabel(oid, types.Int8, false))
}
