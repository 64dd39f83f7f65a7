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
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
)

// Plan is what EXPLAIN can show.
type Plan struct {
	Fragments []plan.Fragment
	// Planning is the time that optimizing took.
	Planning time.Duration
	// Settings holds those that bear on plans and are not at their defaults.
	Settings map[string]string

	// The rest is set only if it has been run.
	Profile []Measurement
	Elapsed time.Duration
	// PeakMemory is the most bytes that the run held on any one node.
	PeakMemory int64
	// Printing is the time that the result took to serialize, and Printed its bytes.
	Printing time.Duration
	Printed  int64
}

// Options says what to show. They have the names of EXPLAIN's.
type Options struct {
	Analyze, Verbose, Costs, Settings, Buffers, WAL, Timing, Summary, Memory bool
	// Serialize is empty if the result is not serialized.
	Serialize RowFormat
}

// RowFormat is a form in which rows are sent to clients.
type RowFormat string

// The row formats.
const (
	TextRows   RowFormat = "text"
	BinaryRows RowFormat = "binary"
)

// Measurement is what one operator did on one node, by the metrics of system.query_profile.
type Measurement struct {
	Node       string
	Fragment   plan.FragmentID
	OperatorID int
	// Operator and Detail are the node's Heading.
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
	m.Operator, m.Detail = node.Heading(false)
	visit(m)
	for _, input := range node.Inputs() {
		EachOperator(fragment, *input, depth+1, visit)
	}
}

// Text returns the lines of EXPLAIN.
func (p *Plan) Text(env *function.Env, show Options) []string { return p.describe(env, show).lines() }

// JSON returns the one value of EXPLAIN (FORMAT JSON): as in PostgreSQL, an array of one object.
func (p *Plan) JSON(env *function.Env, show Options) (string, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode([]*document{p.describe(env, show)})
	return string(bytes.TrimSpace(out.Bytes())), err
}

// Tree returns the text of a tree that has not been distributed, without estimates.
func Tree(root plan.Node) string {
	d := newDescriber(function.NewEnv(context.Background()), Options{}, []plan.Fragment{{Root: root}})
	var out bytes.Buffer
	for _, line := range d.operator(root).appendLines(nil, "") {
		out.WriteString(line + "\n")
	}
	return out.String()
}

// Expr returns e as SQL.
func Expr(e *expr.Expr) string {
	return newDescriber(function.NewEnv(context.Background()), Options{}, nil).expr(e)
}

// document is a plan in words, ready for either format.
type document struct {
	Fragments []fragment `json:"Fragments"`
	footer
	// width is about the bytes of a row of the result.
	width int
}

type fragment struct {
	ID    int `json:"Fragment"`
	Nodes int `json:"Nodes"`
	// onCoordinator is set if that is its one node.
	onCoordinator bool
	Root          *operator `json:"Plan"`
}

type operator struct {
	ID         int      `json:"Operator ID"`
	Name       string   `json:"Node Type"`
	Detail     string   `json:"Detail,omitempty"`
	Rows       *float64 `json:"Plan Rows,omitempty"`
	Output     []string `json:"Output,omitzero"`
	Properties []string `json:"Properties,omitempty"`
	// Metrics is by node, then by name.
	Metrics map[string]map[string]int64 `json:"Metrics,omitempty"`
	Inputs  []*operator                 `json:"Plans,omitempty"`
}

// describer puts one plan into words.
type describer struct {
	env       *function.Env
	show      Options
	fragments []plan.Fragment
	names     map[expr.ColumnID]string
	namesakes map[string]int
	// filterOrigins says what each dynamic filter is built from.
	filterOrigins map[plan.FilterID]string
	metrics       map[int]map[string]map[string]int64
	// abridged is nil for EXPLAIN, which prints expressions whole.
	abridged *abridgement
}

func newDescriber(env *function.Env, show Options, fragments []plan.Fragment) *describer {
	d := &describer{
		env: env, show: show, fragments: fragments, names: map[expr.ColumnID]string{}, namesakes: map[string]int{},
		filterOrigins: map[plan.FilterID]string{}, metrics: map[int]map[string]map[string]int64{},
	}
	// Naming from the leaves up lets a table's column keep its plain name.
	var survey func(node plan.Node)
	survey = func(node plan.Node) {
		for _, input := range node.Inputs() {
			survey(*input)
		}
		switch node := node.(type) {
		case *plan.Scan:
			for i := 0; show.Verbose && i < len(node.Read); i++ {
				d.column(expr.Column{ID: node.Read[i].ID, Name: node.Source.Name(false) + "." + node.Read[i].Stored.Name})
			}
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

// withResultAlone returns the plan with no measurement but the rows of its result.
func (p Plan) withResultAlone() *Plan {
	all := p.Profile
	p.Profile = nil
	for _, m := range all {
		if m.Fragment == 0 && m.Depth == 0 {
			m.Metrics = map[string]int64{"rows_out": m.Metrics["rows_out"]}
			p.Profile = append(p.Profile, m)
		}
	}
	return &p
}

func (p *Plan) describe(env *function.Env, show Options) *document {
	concealed := slices.ContainsFunc(p.Fragments, func(f plan.Fragment) bool { return plan.Conceals(f.Root) })
	if concealed {
		p, show.Costs, show.Buffers, show.Memory = p.withResultAlone(), false, false, false
	}
	d := newDescriber(env, show, p.Fragments)
	for _, m := range p.Profile {
		if d.metrics[m.OperatorID] == nil {
			d.metrics[m.OperatorID] = map[string]map[string]int64{}
		}
		metrics := maps.Clone(m.Metrics)
		maps.DeleteFunc(metrics, func(name string, _ int64) bool { return !show.Timing && strings.HasSuffix(name, "_ns") })
		d.metrics[m.OperatorID][m.Node] = metrics
	}
	doc := &document{footer: p.footer(show)}
	if concealed {
		doc.Withheld = "estimates and counts, which would tell of rows that the user may not read"
	}
	for id, f := range p.Fragments {
		doc.Fragments = append(doc.Fragments, fragment{ID: id, Nodes: len(f.Peers), onCoordinator: slices.Equal(f.Peers, p.Fragments[0].Peers), Root: d.operator(f.Root)})
	}
	for _, column := range p.Fragments[0].Root.Columns() {
		const ofVaryingSize = 32
		if size := int(column.Type.Kind.Info().Size); size > 0 && !column.Type.Array {
			doc.width += size
		} else {
			doc.width += ofVaryingSize
		}
	}
	return doc
}

func (d *describer) operator(node plan.Node) *operator {
	info := node.Info()
	o := &operator{ID: info.ID, Properties: d.properties(node), Metrics: d.metrics[info.ID]}
	o.Name, o.Detail = node.Heading(d.show.Verbose)
	if d.show.Costs {
		o.Rows = new(shownEstimate(node))
	}
	if d.show.Verbose {
		o.Output = []string{}
		for _, column := range node.Columns() {
			o.Output = append(o.Output, d.column(column))
		}
	}
	for _, input := range node.Inputs() {
		o.Inputs = append(o.Inputs, d.operator(*input))
	}
	return o
}

// shownEstimate is finite: JSON has no infinity, and the estimate of a long chain of joins can overflow.
func shownEstimate(node plan.Node) float64 {
	const mostRows = 1e18
	if rows := node.Info().Rows; rows < mostRows {
		return math.Round(rows)
	}
	return mostRows
}

func milliseconds(nanos int64) float64 { return float64(nanos/1000) / 1000 }
