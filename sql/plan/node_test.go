package plan_test

import (
	"bytes"
	"encoding/gob"
	"reflect"
	"testing"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

func eachKind(t *testing.T, test func(t *testing.T, kind reflect.Type)) {
	for method := range reflect.TypeFor[plan.Visitor]().Methods() {
		kind := method.Type.In(0).Elem()
		t.Run(kind.Name(), func(t *testing.T) { test(t, kind) })
	}
}

// filled returns a node with one item in each list, and something in each place for a column, an expression or an input.
func filled(kind reflect.Type) plan.Node {
	node := reflect.New(kind)
	fill(node.Elem())
	return node.Interface().(plan.Node)
}

func fill(v reflect.Value) {
	switch {
	case v.Type() == reflect.TypeFor[expr.ColumnID]():
		v.SetInt(1)
	case v.Type() == reflect.TypeFor[*expr.Expr]():
		v.Set(reflect.ValueOf(expr.True))
	case v.Type() == reflect.TypeFor[plan.Node]():
		v.Set(reflect.ValueOf(&plan.Values{}))
	case v.Type() == reflect.TypeFor[plan.Source]():
		v.Set(reflect.ValueOf(&plan.Stored{Table: &catalog.Table{}, Contents: &catalog.Contents{}}))
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				fill(field)
			}
		}
	}
}

func TestEditingACloneLeavesTheOriginal(t *testing.T) {
	eachKind(t, func(t *testing.T, kind reflect.Type) {
		original := filled(kind)
		clone := original.Clone()
		if !reflect.DeepEqual(clone, original) {
			t.Fatalf("the clone is %+v", clone)
		}
		for _, input := range clone.Inputs() {
			*input = nil
		}
		for _, e := range clone.Exprs() {
			*e = expr.False
		}
		for _, column := range append(clone.DefinedColumns(), clone.KeyColumns()...) {
			column.ID = 2
		}
		clone.TrimForPeers()
		if !reflect.DeepEqual(original, filled(kind)) {
			t.Errorf("the original has become %+v", original)
		}
	})
}

func TestEveryKindCanBeSent(t *testing.T) {
	eachKind(t, func(t *testing.T, kind reflect.Type) {
		var wire bytes.Buffer
		var received plan.Fragment
		if err := gob.NewEncoder(&wire).Encode(plan.Fragment{Root: reflect.New(kind).Interface().(plan.Node)}); err != nil {
			t.Fatal(err)
		}
		if err := gob.NewDecoder(&wire).Decode(&received); err != nil || reflect.TypeOf(received.Root).Elem() != kind {
			t.Errorf("received %T, %v", received.Root, err)
		}
	})
}
