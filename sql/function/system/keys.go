package system

import (
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// claim_key tells the session the key of a row that an upsert inserts, and is true.
func init() {
	f := function.Declare("claim_key", types.Bool, func() function.Body {
		var hasher vector.Hasher
		return func(call *function.Call) error {
			session, ok := call.Env.Session.(Session)
			if !ok {
				return sqlerr.Internal("claim_key was called away from its session")
			}
			session.ClaimKeys(hasher.Hash(call.Args, call.Len)[:call.Len])
			copy(vector.Extend[bool](call.Out, call.Len), slices.Repeat([]bool{true}, call.Len))
			return nil
		}
	}, types.Any)
	f.Variadic, f.CalledOnNull, f.Internal, f.OnCoordinator, f.Volatility = true, true, true, true, function.Volatile
}
