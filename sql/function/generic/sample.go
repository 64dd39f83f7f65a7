package generic

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// sample_draw is a number in [0, 1) that depends only on a row's id and a seed.
func init() {
	function.Declare("sample_draw", types.Float8, function.Pure2(func(id int64, seed float64) float64 {
		hash := vector.HashInt(int64(vector.HashInt(id) + vector.HashInt(types.FloatKey(seed))))
		return float64(hash>>11) / (1 << 53)
	}), types.Int8, types.Float8).Internal = true
}
