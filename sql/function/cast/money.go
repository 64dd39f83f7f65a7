package cast

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	cents := func(dollars types.Decimal) (int64, error) {
		if dollars.Class != types.Finite {
			return 0, sqlerr.New(sqlerr.FeatureNotSupported, "cannot convert %s to bigint", dollars)
		}
		coef := dollars.Round(2, types.Nearest).Coef
		if !coef.IsInt64() {
			return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, "bigint out of range")
		}
		return coef.Int64(), nil
	}
	declare(types.Numeric, types.Money, Assignment, function.Try1(cents))
	declare(types.Int4, types.Money, Assignment, function.Pure1(func(n int32) int64 { return 100 * int64(n) }))
	declare(types.Int8, types.Money, Assignment, function.Try1(func(n int64) (int64, error) { return cents(types.NewDecimal(n, 0)) }))
	direct[[2]types.Kind{types.KindMoney, types.KindNumeric}] = conversion{context: Assignment, kernel: func(_, to types.Type, lenient bool) function.Kernel {
		dollars := function.Pure1(func(cents int64) types.Decimal { return types.NewDecimal(cents, 2) })
		return chain(dollars, types.Numeric, Kernel(types.Numeric, to, lenient))
	}}
}
