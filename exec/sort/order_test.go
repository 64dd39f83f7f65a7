package sort

import (
	"context"
	"errors"
	"testing"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

func TestALargeSortStopsWithItsStatement(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cause := sqlerr.New(sqlerr.QueryCanceled, "enough")
	cancel(cause)
	rows := vector.Of(types.Int8, make([]int64, 100_000))
	err := func() (err error) {
		defer sqlerr.Recover(&err)
		Order(ctx, []Key{{}}, &vector.Batch{Len: rows.Len, Columns: []*vector.Vector{rows}}, nil)
		return nil
	}()
	if !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
}
