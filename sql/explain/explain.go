// Package explain prints plans, as text or JSON, with or without the figures of a run.
//
// An operator is a heading, lines of properties, and then its inputs; a join's
// probe side comes before its build side. Columns that share a name are told apart
// as id, id#2 and so on.
package explain

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"time"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
)

// Plan is what EXPLAIN shows. Profile and Elapsed are set only if it has been run.
type Plan struct {
	Fragments []plan.Fragment
	Profile   []Measurement
	Elapsed   time.Duration
}

// Measurement is what one operator did on one node, by the metrics of system.query_profile.
type Measurement struct {
	Node       string
	Fragment   plan.FragmentID
	OperatorID int
	// Operator and Detail are as the function Operator gives them.
	Operator, Detail string
	// Depth is how far the operator is from its fragment's root. From is the fragment that a Receive reads.
	Depth   int
	From    plan.FragmentID
	Metrics map[string]int64
}

// EachOperator gives visit a Measurement without a node or metrics for an operator at a depth, and then for its inputs.
func EachOperator(fragment plan.FragmentID, node plan.Node, depth int, visit func(Measurement)) {
	m := Measurement{Fragment: fragment, OperatorID: node.Info().ID, Depth: depth}
	if receive, ok := node.(*plan.Receive); ok {
		m.From = receive.From
	}
	m.Operator, m.Detail = Operator(node)
	visit(m)
	for _, input := range node.Inputs() {
		EachOperator(fragment, *input, depth+1, visit)
	}
}

// Text returns the lines of EXPLAIN.
func (p *Plan) Text(env *function.Env) []string { return p.describe(env).lines() }

// JSON returns the one value of EXPLAIN (FORMAT JSON): as in PostgreSQL, an array of one object.
func (p *Plan) JSON(env *function.Env) (string, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode([]*document{p.describe(env)})
	return string(bytes.TrimSpace(out.Bytes())), err
}

// Tree returns the text of a tree that has not been distributed, without estimates.
func Tree(root plan.Node) string {
	d := newDescriber(function.NewEnv(context.Background()), []plan.Fragment{{Root: root}})
	var out bytes.Buffer
	for _, line := range d.operator(root).appendLines(nil, "", false) {
		out.WriteString(line + "\n")
	}
	return out.String()
}

// Expr returns e as SQL.
func Expr(e *expr.Expr) string {
	return newDescriber(function.NewEnv(context.Background()), nil).expr(e)
}

// document is a plan in words, ready for either format.
type document struct {
	Fragments []fragment `json:"Fragments"`
	Millis    float64    `json:"Execution Time,omitempty"`
}

type fragment struct {
	ID    int       `json:"Fragment"`
	Nodes int       `json:"Nodes"`
	Root  *operator `json:"Plan"`
}

type operator struct {
	ID         int      `json:"Operator ID"`
	Name       string   `json:"Node Type"`
	Detail     string   `json:"Detail,omitempty"`
	Rows       float64  `json:"Plan Rows"`
	Properties []string `json:"Properties,omitempty"`
	// Metrics is by node, then by name.
	Metrics map[string]map[string]int64 `json:"Metrics,omitempty"`
	Inputs  []*operator                 `json:"Plans,omitempty"`
}

// describer puts one plan into words.
type describer struct {
	env       *function.Env
	names     map[expr.ColumnID]string
	namesakes map[string]int
	// filterOrigins says what each dynamic filter is built from.
	filterOrigins map[plan.FilterID]string
	metrics       map[int]map[string]map[string]int64
}

func newDescriber(env *function.Env, fragments []plan.Fragment) *describer {
	d := &describer{
		env: env, names: map[expr.ColumnID]string{}, namesakes: map[string]int{},
		filterOrigins: map[plan.FilterID]string{}, metrics: map[int]map[string]map[string]int64{},
	}
	// Naming from the leaves up lets a table's column keep its plain name.
	var survey func(node plan.Node)
	survey = func(node plan.Node) {
		for _, input := range node.Inputs() {
			survey(*input)
		}
		switch node := node.(type) {
		case *plan.Receive:
			survey(fragments[node.From].Root)
		case *plan.Join:
			for _, filter := range node.Filters {
				d.filterOrigins[filter.ID] = " from the join's " + d.expr(node.Keys[filter.Key].Right)
			}
		case *plan.Sort:
			if node.Cutoff != 0 {
				d.filterOrigins[node.Cutoff] = " from the sort's top " + d.sortKey(node.Keys[0])
			}
		}
		for _, column := range node.Columns() {
			d.column(column)
		}
	}
	for id, fragment := range fragments {
		if _, received := fragment.Root.(*plan.Exchange); id == 0 || !received {
			survey(fragment.Root)
		}
	}
	return d
}

func (p *Plan) describe(env *function.Env) *document {
	d := newDescriber(env, p.Fragments)
	for _, m := range p.Profile {
		if d.metrics[m.OperatorID] == nil {
			d.metrics[m.OperatorID] = map[string]map[string]int64{}
		}
		d.metrics[m.OperatorID][m.Node] = m.Metrics
	}
	doc := &document{Millis: milliseconds(int64(p.Elapsed))}
	for id, f := range p.Fragments {
		doc.Fragments = append(doc.Fragments, fragment{ID: id, Nodes: len(f.Peers), Root: d.operator(f.Root)})
	}
	return doc
}

func (d *describer) operator(node plan.Node) *operator {
	info := node.Info()
	// JSON has no infinity, and the estimate of a long chain of joins can overflow.
	const mostRows = 1e18
	o := &operator{ID: info.ID, Rows: mostRows, Properties: d.properties(node), Metrics: d.metrics[info.ID]}
	if info.Rows < mostRows {
		o.Rows = math.Round(info.Rows)
	}
	o.Name, o.Detail = Operator(node)
	for _, input := range node.Inputs() {
		o.Inputs = append(o.Inputs, d.operator(*input))
	}
	return o
}

func milliseconds(nanos int64) float64 { return float64(nanos/1000) / 1000 }
