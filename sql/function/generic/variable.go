package generic

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// routine_variable stands for a variable in an expression of a routine, whose evaluator does not call it.
func init() {
	f := function.Declare("routine_variable", types.AnyElement, function.Stateless(func(*function.Call) error {
		return sqlerr.Unsupported("a variable here")
	}), types.Int4)
	f.Internal, f.Volatility = true, function.Stable
}
