package vector_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/sql/value/vector/vectortest"
)

// Values come back exactly, display scales included, through any mix of appends and numeric forms.
func TestBuilderKeepsEveryValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		budget, typ := memory.NewBudget(1<<30), vectortest.Type().Draw(t, "type")
		builder := vector.NewBuilder(typ, &budget.Account)
		var want []types.Value
		for range rapid.IntRange(1, 6).Draw(t, "appends") {
			values := vectortest.Values(typ, 9).Draw(t, "values")
			switch rapid.IntRange(0, 2).Draw(t, "how") {
			case 0:
				builder.AppendVector(vector.FromValues(typ, values...))
			case 1:
				builder.AppendVector(vectortest.Coded(typ, values))
			default:
				builder.AppendRows(vectortest.Coded(typ, values), vector.AllRows(len(values)))
			}
			want = append(want, values...)
		}
		from := rapid.IntRange(0, len(want)).Draw(t, "from")
		got := builder.Vector().Slice(from, len(want))
		for row, value := range want[from:] {
			if fmt.Sprint(got.Value(row)) != fmt.Sprint(value) {
				t.Fatalf("row %d is %v, want %v", from+row, got.Value(row), value)
			}
		}
		builder.Free()
		if budget.Used() != 0 {
			t.Fatalf("%d bytes are still charged", budget.Used())
		}
	})
}

func TestOrderEqualityAndHashAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ := vectortest.Type().Draw(t, "type")
		left, right := vectortest.Column(typ, 8).Draw(t, "left"), vectortest.Column(typ, 8).Draw(t, "right")
		a, b := vector.FromValues(typ, left...), vectortest.Coded(typ, right)
		aHashes, bHashes := new(vector.Hasher).Hash([]*vector.Vector{a}, 8), new(vector.Hasher).Hash([]*vector.Vector{b}, 8)
		same := make([]bool, 8)
		vector.SetMarks(same)
		vector.Match(a, vector.AllRows(8), b, vector.AllRows(8), same)
		for i := range same {
			equal := vectortest.Key(typ, left[i]) == vectortest.Key(typ, right[i])
			if same[i] != equal || equal && aHashes[i] != bHashes[i] {
				t.Fatalf("%v and %v: match %v, hashes %x and %x", left[i], right[i], same[i], aHashes[i], bHashes[i])
			}
			if !left[i].Null && !right[i].Null && vector.CompareRows(a, i, b, i) != types.Compare(typ, left[i], right[i]) {
				t.Fatalf("%v and %v compare as %d", left[i], right[i], vector.CompareRows(a, i, b, i))
			}
		}
	})
}

// Rows are stored in buckets by these hashes, so none may ever change.
func TestHashIsPinned(t *testing.T) {
	column := func(t types.Type, v types.Value) []*vector.Vector { return []*vector.Vector{vector.FromValues(t, v)} }
	for _, c := range []struct {
		name string
		keys []*vector.Vector
		want uint64
	}{
		{"int4", column(types.Int4, types.Value{Int: -42}), 0xd59f6ccfa24c3d95},
		{"int8", column(types.Int8, types.Value{Int: -42}), 0xd59f6ccfa24c3d95},
		{"whole numeric", column(types.Numeric, types.NewDecimal(-4200, 2).Value()), 0xd59f6ccfa24c3d95},
		{"fraction", column(types.Numeric, types.NewDecimal(1250, 3).Value()), 0xed59ddd769fc1e29},
		{"huge numeric", column(types.Numeric, types.Decimal{Coef: types.BigPow10(40)}.Value()), 0xb6293902fb400a6},
		{"null", column(types.Text, types.Null), 0x9e3779b97f4a7c15},
		{"true", column(types.Bool, types.BoolValue(true)), 0x4179b061e0c0e0d0},
		{"float", column(types.Float8, types.Value{Float: -1.5}), 0xe17349a57ee3ee7f},
		{"interval", column(types.Interval, types.Value{Span: types.Span{Months: 1}}), 0xf20ae519745d5a5d},
		{"text", column(types.Text, types.Value{Bytes: "shoal"}), 0xcbbd0e4e10bba146},
		{"char", column(types.Char, types.Value{Bytes: "shoal  "}), 0xb263bd603f7d52ec},
		{"two keys", append(column(types.Int4, types.Value{Int: 1}), column(types.Text, types.Value{Bytes: "a"})...), 0x9a4139fa4c35f546},
	} {
		if got := new(vector.Hasher).Hash(c.keys, 1)[0]; got != c.want {
			t.Errorf("%s hashes to %#x, want %#x", c.name, got, c.want)
		}
	}
}
