package pipeline

import (
	"strings"
	"testing"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func checkedLocalSink(borrower Push) LocalSink {
	return Checked("Scan", []types.Type{types.Int8}, func(*Worker) LocalSink { return borrower })(nil)
}

func batchOf(values ...int64) *vector.Batch {
	return &vector.Batch{Len: len(values), Columns: []*vector.Vector{vector.Of(types.Int8, values)}}
}

func wantFault(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func ignore(*vector.Batch) error { return nil }

func TestCheckedRefusesMalformedBatches(t *testing.T) {
	for want, spoil := range map[string]func(b *vector.Batch){
		"has 0 rows":             func(b *vector.Batch) { *b = *batchOf() },
		"has 2049 rows":          func(b *vector.Batch) { *b = *batchOf(make([]int64, vector.BatchSize+1)...) },
		"has 0 columns, not 1":   func(b *vector.Batch) { b.Columns = nil },
		"has integer, not bigin": func(b *vector.Batch) { b.Columns[0] = vector.Of(types.Int4, []int32{1, 2}) },
		"has 2 of its 3 rows":    func(b *vector.Batch) { b.Len++ },
		"too short":              func(b *vector.Batch) { b.Columns[0].Nulls = []bool{true} },
		"is not the constant":    func(b *vector.Batch) { b.Columns[0].Constant = true },
	} {
		b := batchOf(1, 2)
		spoil(b)
		wantFault(t, checkedLocalSink(ignore).Push(b), want)
	}
}

func TestCheckedFindsABorrowerThatModifies(t *testing.T) {
	for _, modify := range []func(b *vector.Batch){
		func(b *vector.Batch) { vector.Values[int64](b.Columns[0])[1]++ },
		func(b *vector.Batch) { b.Columns[0].Nulls = []bool{true, false} },
		func(b *vector.Batch) { b.Len-- },
	} {
		localSink := checkedLocalSink(func(b *vector.Batch) error { modify(b); return nil })
		wantFault(t, localSink.Push(batchOf(1, 2)), "modified by its borrower")
	}
}

func TestCheckedPoisonsWhatABorrowerKeeps(t *testing.T) {
	var column *vector.Vector
	var values []int64
	original := batchOf(1, 2)
	err := checkedLocalSink(func(b *vector.Batch) error {
		column, values = b.Columns[0], vector.Values[int64](b.Columns[0])
		if values[1] != 2 {
			t.Errorf("was lent %v", values)
		}
		return nil
	}).Push(original)
	if err != nil || column.Len >= 0 || values[1] == 2 || vector.Values[int64](original.Columns[0])[1] != 2 {
		t.Errorf("kept %d rows, %v: %v", column.Len, values, err)
	}
}

func TestCheckedFindsALaneInUseOrClosed(t *testing.T) {
	var localSink LocalSink
	localSink = checkedLocalSink(func(b *vector.Batch) error { return localSink.Push(b) })
	wantFault(t, localSink.Push(batchOf(1)), "another worker is using")
	if err := localSink.Close(); err != nil {
		t.Fatal(err)
	}
	wantFault(t, localSink.Push(batchOf(1)), "is closed")
}
