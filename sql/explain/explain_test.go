package explain

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

var (
	x      = expr.Column{ID: 1, Type: types.Int4, Name: "x"}
	otherX = expr.Column{ID: 2, Type: types.Int4, Name: "x"}
	one    = expr.Int(types.Int4, 1)
)

func TestExpr(t *testing.T) {
	call := func(name string, args ...*expr.Expr) *expr.Expr {
		return expr.Call(&function.Scalar{Signature: function.Signature{Name: name}}, types.Int4, args...)
	}
	less := expr.Compare(vector.Less, call("+", x.Ref(), one), otherX.Ref())
	for want, e := range map[string]*expr.Expr{
		"(x + 1) * abs(-x)":                     call("*", call("+", x.Ref(), one), call("abs", call("-", x.Ref()))),
		"x + 1 < x#2 AND (x IS NULL OR true)":   expr.And(less, expr.Or(expr.IsNull(x.Ref()), expr.True)),
		"NOT (x::text IN ('it''s', NULL))":      expr.Not(expr.In(expr.Cast(x.Ref(), types.Text), expr.Const(types.Text, types.Value{Bytes: "it's"}), expr.Null(types.Text))),
		"CASE WHEN false THEN 1 ELSE x END":     expr.Case(types.Int4, expr.False, one, x.Ref()),
		"COALESCE(x, 1) IS NOT DISTINCT FROM 1": expr.NotDistinct(expr.Coalesce(types.Int4, x.Ref(), one), one),
	} {
		if got := Expr(e); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func analyzed() *Plan {
	scan := &plan.Scan{
		Annotations: plan.Annotations{ID: 3, Rows: 9.6, Notes: []string{"assignment: block"}},
		Source:      &plan.Stored{Table: &catalog.Table{Header: catalog.Header{Name: catalog.Name{Schema: "s", Name: "t"}}}}, Output: []expr.Column{x},
		Read: []plan.ScanColumn{{Column: x, Stored: catalog.Column{Name: "x"}}},
	}
	exchange := &plan.Exchange{Unary: plan.Unary{Annotations: plan.Annotations{ID: 2, Rows: 10}, Input: scan}}
	receive := &plan.Receive{Annotations: plan.Annotations{ID: 1, Rows: 10}, From: 1, Output: scan.Output, Order: []plan.SortKey{{Column: x, Descending: true}}}
	return &Plan{
		Fragments: []plan.Fragment{{Root: receive, Peers: []plan.Peer{0}}, {Root: exchange, Peers: []plan.Peer{0, 1}}},
		Planning:  time.Millisecond, Elapsed: 2 * time.Millisecond, PeakMemory: 90, Printed: 1025,
		Settings: map[string]string{"enable_spill": "off"},
		Profile: []Measurement{
			{Node: "a", OperatorID: 3, Metrics: map[string]int64{"rows_out": 4, "time_ns": 1e6, "blocks_read": 1, "peak_memory_bytes": 70}},
			{Node: "b", OperatorID: 3, Metrics: map[string]int64{"rows_out": 3, "time_ns": 5e5, "blocks_read": 2, "peak_memory_bytes": 50, "spill_time_ns": 9}},
		},
	}
}

func TestText(t *testing.T) {
	for _, test := range []struct {
		show Options
		want string
	}{
		{Options{Analyze: true, Costs: true, Timing: true, Summary: true}, `Fragment 0 on the coordinator  (cost=0.00..0.30 rows=10 width=4)
  Receive from fragment 1  (rows=10)
      merge: x DESC NULLS LAST
Fragment 1 on 2 nodes
  Exchange Gather  (rows=10)
    Scan t  (rows=10) (actual rows=7 time=1.500 ms)
        columns: x
        assignment: block
        rows by node: a=4, b=3
        metrics: blocks_read=3, peak_memory_bytes=70, spill_time_ns=9
Planning Time: 1.000 ms
Execution Time: 2.000 ms`},
		{Options{Analyze: true, Verbose: true, Settings: true, Buffers: true, WAL: true, Memory: true, Serialize: BinaryRows}, `Fragment 0 on the coordinator
  Receive from fragment 1
      output: t.x
      merge: t.x DESC NULLS LAST
Fragment 1 on 2 nodes
  Exchange Gather
      output: t.x
    Scan s.t (actual rows=7)
        output: t.x
        assignment: block
        rows by node: a=4, b=3
        metrics: blocks_read=3, peak_memory_bytes=70
Settings: enable_spill = 'off'
Buffers: blocks_read=3, bytes_read=0, spill_read_bytes=0, spill_write_bytes=0
Files Written: 0
Peak Memory: 90 bytes
Serialization: output=2kB  format=binary`},
	} {
		if got := strings.Join(analyzed().Text(function.NewEnv(t.Context()), test.show), "\n"); got != test.want {
			t.Errorf("got\n%s\nwant\n%s", got, test.want)
		}
	}
}

func TestJSONHasOnlyWhatWasAskedFor(t *testing.T) {
	for key, show := range map[string]Options{
		"Plan Rows": {Costs: true}, "Output": {Verbose: true}, "time_ns": {Timing: true}, "Settings": {Settings: true},
		"Planning Time": {Summary: true}, "Execution Time": {Summary: true}, "Buffers": {Buffers: true},
		"Files Written": {WAL: true}, "Peak Memory Bytes": {Memory: true}, "Serialization": {Serialize: TextRows},
	} {
		show.Analyze = true
		for show, want := range map[Options]bool{show: true, {Analyze: true}: false} {
			text, err := analyzed().JSON(function.NewEnv(t.Context()), show)
			if err != nil || strings.Contains(text, `"`+key+`":`) != want {
				t.Errorf("%+v: want %q to be there: %v; got %s, %v", show, key, want, text, err)
			}
		}
	}
}

func TestJSON(t *testing.T) {
	p := analyzed()
	p.Fragments[0].Root.Info().Rows = math.Inf(1)
	text, err := p.JSON(function.NewEnv(t.Context()), Options{Costs: true})
	var parsed []document
	if err == nil {
		err = json.Unmarshal([]byte(text), &parsed)
	}
	if err != nil {
		t.Fatal(err)
	}
	if scan := parsed[0].Fragments[1].Root.Inputs[0]; scan.Detail != "t" || scan.Metrics["b"]["rows_out"] != 3 {
		t.Errorf("the scan is %+v", scan)
	}
}
