package system

import (
	"fmt"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
)

// SnapshotName is the form in which pg_export_snapshot gives a snapshot's generation. Tools expect PostgreSQL's three parts.
const SnapshotName = "00000000-%08X-1"

func init() {
	export := function.RowWise(func(call *function.Call, _ int) (string, error) {
		return fmt.Sprintf(SnapshotName, call.Env.Generation), nil
	})
	function.Declare("pg_export_snapshot", types.Text, export).Volatility = function.Volatile
}
