package expr_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	_ "github.com/shoaldb/shoal/sql/function/builtin"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/sql/value/vector/vectortest"
)

var env = function.NewEnv(context.Background())

func divide(a, b *expr.Expr) *expr.Expr {
	return expr.Call(function.Scalars.Must("/", types.Int4, types.Int4), types.Int4, a, b)
}

func TestOnlyRowsThatReachAnExpressionCanFail(t *testing.T) {
	x, six, zero := expr.Column{ID: 1, Type: types.Int4}, expr.Int(types.Int4, 6), expr.Int(types.Int4, 0)
	batch := &vector.Batch{Len: 3, Columns: []*vector.Vector{vector.FromValues(types.Int4, types.Value{Int: 0}, types.Null, types.Value{Int: 2})}}
	isZero, quotient := expr.Compare(vector.Equal, x.Ref(), zero), divide(six, x.Ref())
	positive := expr.Compare(vector.Greater, quotient, zero)
	for name, c := range map[string]struct {
		e    *expr.Expr
		want []types.Value
	}{
		"case":     {expr.Case(types.Int4, isZero, six, quotient), []types.Value{{Int: 6}, types.Null, {Int: 3}}},
		"or":       {expr.Or(isZero, positive), []types.Value{{Int: 1}, types.Null, {Int: 1}}},
		"and":      {expr.And(expr.Not(isZero), positive), []types.Value{{Int: 0}, types.Null, {Int: 1}}},
		"coalesce": {expr.Coalesce(types.Int4, x.Ref(), quotient, six), []types.Value{{Int: 0}, {Int: 6}, {Int: 2}}},
	} {
		results, err := expr.Compile(env, []*expr.Expr{c.e}, []expr.Column{x}).Eval(batch)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got := []types.Value{results[0].Value(0), results[0].Value(1), results[0].Value(2)}; !slices.Equal(got, c.want) {
			t.Errorf("%s gives %v", name, got)
		}
	}
	if _, err := expr.Compile(env, []*expr.Expr{quotient}, []expr.Column{x}).Eval(batch); !sqlerr.Is(err, sqlerr.DivisionByZero) {
		t.Errorf("unguarded: %v", err)
	}
}

func TestADictionaryEntryThatNoRowHasCannotFail(t *testing.T) {
	s := expr.Column{ID: 1, Type: types.Text}
	all := vectortest.Coded(types.Text, []types.Value{{Bytes: "seven"}, {Bytes: "7"}})
	batch := new(vector.BatchPicker).Pick([]*vector.Vector{all}, []int32{1, 1})
	results, err := expr.Compile(env, []*expr.Expr{expr.Cast(s.Ref(), types.Int4)}, []expr.Column{s}).Eval(batch)
	if err != nil || results[0].Value(1).Int != 7 {
		t.Errorf("got %v, %v", results, err)
	}
}

// Whatever shortcuts a batch takes, each row gets what it would by itself.
func TestABatchAgreesWithItsRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ := vectortest.Type().Draw(t, "type")
		columns := []expr.Column{{ID: 1, Type: typ}, {ID: 2, Type: typ}}
		condition := drawCondition(t, columns, 3)
		exprs := []*expr.Expr{condition, drawValue(t, columns, 3)}
		program, filter := expr.Compile(env, exprs, columns), expr.NewFilter(env, condition, columns)
		for range 3 {
			n := rapid.IntRange(1, 40).Draw(t, "rows")
			a, b := vectortest.Column(typ, n).Draw(t, "a"), vectortest.Column(typ, n).Draw(t, "b")
			batch := &vector.Batch{Len: n, Columns: []*vector.Vector{vectortest.Coded(typ, a), vector.FromValues(typ, b...)}}
			results, err := program.Eval(batch)
			passed, filterErr := filter.Rows(batch)
			if err != nil || filterErr != nil {
				t.Fatal(err, filterErr)
			}
			for row := range n {
				for i, e := range exprs {
					if got, want := results[i].Value(row), interpret(e, []types.Value{a[row], b[row]}); fmt.Sprint(got) != fmt.Sprint(want) {
						t.Fatalf("expression %d gives %v for row %d, want %v", i, got, row, want)
					}
				}
				if slices.Contains(passed, int32(row)) != (results[0].Value(row) == types.BoolValue(true)) {
					t.Fatalf("the filter is wrong about row %d", row)
				}
			}
		}
	})
}

func drawValue(t *rapid.T, columns []expr.Column, depth int) *expr.Expr {
	typ := columns[0].Type
	switch choice := rapid.IntRange(0, 2+min(2, 2*depth)).Draw(t, "value"); choice {
	case 0, 1:
		return columns[choice].Ref()
	case 2:
		return expr.Const(typ, vectortest.Column(typ, 1).Draw(t, "constant")[0])
	case 3:
		return expr.Coalesce(typ, drawValue(t, columns, depth-1), drawValue(t, columns, depth-1))
	}
	return expr.Case(typ, drawCondition(t, columns, depth-1), drawValue(t, columns, depth-1), drawValue(t, columns, depth-1))
}

func drawCondition(t *rapid.T, columns []expr.Column, depth int) *expr.Expr {
	value := func() *expr.Expr { return drawValue(t, columns, max(0, depth-1)) }
	term := func() *expr.Expr { return drawCondition(t, columns, depth-1) }
	switch rapid.IntRange(0, 3+min(3, 3*depth)).Draw(t, "condition") {
	case 0:
		return expr.Compare(vector.Relation(rapid.IntRange(1, 6).Draw(t, "relation")), value(), value())
	case 1:
		return expr.NotDistinct(value(), value())
	case 2:
		return expr.IsNull(value())
	case 3:
		var items []*expr.Expr
		for _, item := range vectortest.Values(columns[0].Type, 14).Draw(t, "items") {
			items = append(items, expr.Const(columns[0].Type, item))
		}
		return expr.In(value(), append(items, expr.Const(columns[0].Type, vectortest.Column(columns[0].Type, 1).Draw(t, "item")[0]))...)
	case 4:
		return expr.Not(term())
	case 5:
		return expr.And(term(), term(), term())
	}
	return expr.Or(term(), term())
}

func interpret(e *expr.Expr, row []types.Value) types.Value {
	args := make([]types.Value, len(e.Args))
	for i, arg := range e.Args {
		args[i] = interpret(arg, row)
	}
	unknown, truth := slices.Contains(args, types.Null), types.BoolValue
	order := func(i int) int { return types.Compare(e.Args[0].Type, args[0], args[i]) }
	switch e.Op {
	case expr.OpConst:
		return e.Value
	case expr.OpColumn:
		return row[e.Column-1]
	case expr.OpIsNull:
		return truth(unknown)
	case expr.OpNotDistinct:
		return truth(args[0].Null == args[1].Null && (unknown || order(1) == 0))
	case expr.OpCase:
		return args[2-vector.Bit(args[0] == truth(true))]
	case expr.OpCoalesce:
		return args[vector.Bit(args[0].Null)]
	case expr.OpAnd, expr.OpOr:
		if decisive := truth(e.Op == expr.OpOr); slices.Contains(args, decisive) {
			return decisive
		}
	case expr.OpIn:
		for i := 1; i < len(args); i++ {
			if !args[0].Null && !args[i].Null && order(i) == 0 {
				return truth(true)
			}
		}
	}
	if unknown {
		return types.Null
	}
	return truth(e.Op == expr.OpAnd || e.Op == expr.OpNot && args[0].Int == 0 || e.Op == expr.OpCompare && e.Relation.Holds(order(1)))
}

func TestADictionaryFromBranchesKeepsItsEntries(t *testing.T) {
	n, s := expr.Column{ID: 1, Type: types.Int4}, expr.Column{ID: 2, Type: types.Text}
	below := func(limit int64) *expr.Expr { return expr.Compare(vector.Less, n.Ref(), expr.Int(types.Int4, limit)) }
	constant := func(value types.Value) *expr.Expr { return expr.Const(types.Text, value) }
	e := expr.Case(types.Text, below(1), constant(types.Value{Bytes: "few"}),
		expr.Case(types.Text, below(2), constant(types.Null), expr.Coalesce(types.Text, s.Ref(), constant(types.Value{Bytes: "none"}))))
	program, random := expr.Compile(env, []*expr.Expr{e}, []expr.Column{n, s}), rand.New(rand.NewPCG(1, 2))
	entries := map[vector.DictionaryID]string{}
	for block := range 200 {
		distinct := make([]types.Value, []int{5, 100, 300}[block%3])
		for i := range distinct {
			distinct[i] = types.Value{Bytes: fmt.Sprint(block, "/", i)}
		}
		distinct[0] = types.Null
		const size = 400
		numbers, words, codes := make([]types.Value, size), make([]types.Value, size), make([]int32, size)
		for row := range codes {
			numbers[row].Int, codes[row] = random.Int64N(5), random.Int32N(int32(len(distinct)))
			words[row] = distinct[codes[row]]
		}
		columns := []*vector.Vector{vector.FromValues(types.Int4, numbers...), new(vector.Picker).Pick(vectortest.Coded(types.Text, distinct), codes)}
		for _, rows := range []int{size, 7, size - 1} {
			results, err := program.Eval(new(vector.BatchPicker).Slice(columns, 0, rows))
			if err != nil {
				t.Fatal(err)
			}
			got := results[0]
			for row := range rows {
				if want := interpret(e, []types.Value{numbers[row], words[row]}); got.Value(row) != want {
					t.Fatalf("block %d gives %v for row %d, want %v", block, got.Value(row), row, want)
				}
			}
			now := fmt.Sprint(got.Offsets, string(got.Data))
			if before, seen := entries[got.Dictionary]; seen && got.Dictionary != 0 && before != now {
				t.Fatalf("block %d changed the entries of a dictionary", block)
			}
			entries[got.Dictionary] = now
		}
	}
	if len(entries) < 50 {
		t.Errorf("only %d dictionaries were given", len(entries))
	}
}
