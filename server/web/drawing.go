package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/plan"
)

// drawing is a statement's profile, laid out for statement.html.
type drawing struct {
	// Operators are in the order of the page: beneath a join its build side, indented, and then its probe side.
	Operators []*operator
	// Slowest has the few that took most of the time, and Skewed those at which a skew starts.
	Slowest, Skewed []*operator
	// Totals has each node's sums. Its rows are those that the node scanned.
	Totals []*share
}

type operator struct {
	*explain.Operator
	// Place says which input of its reader it is, if that has several.
	Place  string
	Indent int
	// Time is over all nodes, and Percent its part of the plan's.
	Time    time.Duration
	Percent string
	// Skew is empty unless one node had far more than its share of the rows.
	Skew   string
	Shares []*share

	inputs []*operator
	// fewBlocks is set if it is fed by a scan with too few blocks to give each node the same.
	fewBlocks bool
}

// RowsToRead is 0 but for a scan of a table.
func (o *operator) RowsToRead() int64 { return querylog.RowsToRead(o.Operator) }

// Waits names what it is waiting for.
func (o *operator) Waits() []string { return querylog.WaitsOf(o.Operator) }

// share is what an operator did on one node.
type share struct {
	Node string
	// Color tells the node from its neighbours.
	Color int
	Bars  [len(figures)]bar
}

type bar struct {
	Label, Text, Width string
	value              int64
}

// figures are the columns. Each is drawn against its largest on any node.
var figures = [...]struct {
	label  string
	get    func(explain.Figures) int64
	format func(int64) string
}{
	{"Rows out", metric("rows_out"), formatCount},
	{"Time", func(f explain.Figures) int64 { return int64(querylog.OwnTime(f)) }, func(n int64) string { return formatDuration(time.Duration(n)) }},
	{"Sent", metric("bytes_sent"), formatBytes},
	{"Spilled", metric("spill_write_bytes"), formatBytes},
}

func metric(name string) func(explain.Figures) int64 {
	return func(f explain.Figures) int64 { return f.Metrics[name] }
}

const (
	rowsFigure, timeFigure = 0, 1
	colors                 = 8
	maxIndent              = 6
	// An operator leads the page if it is among so many slowest, and has at least one part in so many of the time.
	slowestShown, leastPart = 4, 50
	// An operator is skewed if its busiest node has so many times the mean, and enough rows to matter.
	skewRatio, skewRows = 1.5, 1000
	// With fewer blocks than this for each node, one block more is a ratio that looks like skew.
	evenBlocks = 2
)

// draw takes a profile in which each fragment's operators come from the root down.
func draw(profile []explain.Operator) (d drawing) {
	d.Totals = newTotals(profile)
	for _, root := range rootsOf(profile) {
		d.add(root, 0)
	}
	var whole time.Duration
	for _, o := range d.Operators {
		whole += o.Time
	}
	for _, o := range d.Operators {
		o.Percent = percent(int64(o.Time), int64(whole))
		if o.Time > whole/leastPart {
			d.Slowest = append(d.Slowest, o)
		}
	}
	slices.SortStableFunc(d.Slowest, func(a, b *operator) int { return cmp.Compare(b.Time, a.Time) })
	d.Slowest = d.Slowest[:min(len(d.Slowest), slowestShown)]
	scale(d.Totals)
	for _, s := range d.Totals {
		s.Bars[rowsFigure].Label = "Rows scanned"
	}
	return d
}

// rootsOf makes trees of a profile, in which a Receive's input is the fragment that it reads.
func rootsOf(profile []explain.Operator) (roots []*operator) {
	var path []*operator
	readers := map[plan.FragmentID]*operator{}
	for i := range profile {
		o := &operator{Operator: &profile[i]}
		path = append(path[:min(o.Depth, len(path))], o)
		if len(path) > 1 {
			reader := path[len(path)-2]
			reader.inputs = append(reader.inputs, o)
		} else {
			roots = append(roots, o)
		}
		if o.From != 0 {
			readers[o.From] = o
		}
	}
	return slices.DeleteFunc(roots, func(root *operator) bool {
		reader := readers[root.Fragment]
		if reader != nil {
			reader.inputs = append(reader.inputs, root)
		}
		return reader != nil
	})
}

// add lays out an operator and its inputs.
func (d *drawing) add(o *operator, indent int) {
	o.Indent = min(indent, maxIndent)
	d.Operators = append(d.Operators, o)
	switch {
	case len(o.inputs) == 1:
		d.add(o.inputs[0], indent)
	case len(o.inputs) == 2 && strings.HasSuffix(o.Name, "Join"):
		o.inputs[0].Place, o.inputs[1].Place = "probe side", "build side"
		d.add(o.inputs[1], indent+1)
		d.add(o.inputs[0], indent)
	default:
		for i, input := range o.inputs {
			input.Place = fmt.Sprint("input ", i+1)
			d.add(input, indent+1)
		}
	}
	d.measure(o)
	o.findSkew()
	if o.Skew != "" && (o.From != 0 || !slices.ContainsFunc(o.inputs, func(input *operator) bool { return input.Skew != "" })) {
		d.Skewed = append(d.Skewed, o)
	}
}

func byNode(a, b *share) int { return cmp.Compare(a.Node, b.Node) }

func newTotals(profile []explain.Operator) (totals []*share) {
	for i := range profile {
		for _, f := range profile[i].Nodes {
			if at, found := slices.BinarySearchFunc(totals, &share{Node: f.Node}, byNode); !found {
				totals = slices.Insert(totals, at, &share{Node: f.Node})
			}
		}
	}
	for i, s := range totals {
		s.Color = i % colors
	}
	return totals
}

// measure gives an operator its shares, and adds them to the totals.
func (d *drawing) measure(o *operator) {
	for _, f := range o.Nodes {
		own := &share{Node: f.Node}
		at, _ := slices.BinarySearchFunc(d.Totals, own, byNode)
		total := d.Totals[at]
		for i, figure := range figures {
			own.Bars[i].value = figure.get(f)
			if i != rowsFigure {
				total.Bars[i].value += own.Bars[i].value
			}
		}
		total.Bars[rowsFigure].value += f.Metrics["rows_read"]
		own.Color, o.Time, o.Shares = total.Color, o.Time+querylog.OwnTime(f), append(o.Shares, own)
	}
	slices.SortFunc(o.Shares, byNode)
	scale(o.Shares)
}

func largest(shares []*share, figure int) (most int64) {
	for _, s := range shares {
		most = max(most, s.Bars[figure].value)
	}
	return most
}

// scale gives the bars their texts and widths. Bytes that are 0 on all nodes are left blank.
func scale(shares []*share) {
	for i, figure := range figures {
		most := largest(shares, i)
		for _, s := range shares {
			if b := &s.Bars[i]; most > 0 || i <= timeFigure {
				b.Label, b.Text, b.Width = figure.label, figure.format(b.value), percent(b.value, most)
			}
		}
	}
}

// findSkew follows that of the operator's inputs.
func (o *operator) findSkew() {
	if len(o.inputs) == 0 {
		o.fewBlocks = o.Total("blocks_assigned") < int64(evenBlocks*len(o.Nodes))
	} else if o.From == 0 {
		o.fewBlocks = o.inputs[0].fewBlocks
	}
	most := largest(o.Shares, rowsFigure)
	if ratio := float64(most) * float64(len(o.Shares)) / float64(max(o.Total("rows_out"), 1)); ratio >= skewRatio && most >= skewRows && !o.fewBlocks {
		o.Skew = fmt.Sprintf("%.1f×", ratio)
	}
}
