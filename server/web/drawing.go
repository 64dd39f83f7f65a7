package web

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/plan"
)

// drawing is a statement's profile, laid out for statement.html.
type drawing struct {
	// Totals has each node's sums. Its rows are those that the node scanned.
	Totals *operator
	// Fragments are those that feed no other, with the rest inside them.
	Fragments []*fragment
	// Skewed has the deepest skewed operator of each fragment that has one, which is where the skew starts.
	Skewed []*operator
}

type fragment struct {
	ID        plan.FragmentID
	Operators []*operator
	Inputs    []*fragment
}

type operator struct {
	Name, Detail string
	Fragment     plan.FragmentID
	Indent       []struct{}
	// From is the fragment that a Receive reads, and otherwise 0.
	From plan.FragmentID
	// Skew is empty unless one node had far more than its share of the rows.
	Skew   string
	Shares []*share
	id     int
}

// share is what an operator did on one node.
type share struct {
	Node string
	// Color tells the node from its neighbours.
	Color int
	Bars  [len(figures)]bar
}

type bar struct {
	Text, Width string
	value       int64
}

// figures are the columns. Rows are drawn against the operator's busiest node, which shows skew,
// and the others against the largest in the plan, which shows where the cost is.
var figures = [...]struct {
	metric string
	format func(int64) string
}{
	{"rows_out", formatCount},
	{"time_ns", func(n int64) string { return formatDuration(time.Duration(n)) }},
	{"bytes_sent", formatBytes},
	{"spill_write_bytes", formatBytes},
}

const (
	rowsFigure, timeFigure = 0, 1
	colors                 = 8
	maxIndent              = 12
	// An operator is skewed if its busiest node has so many times the mean, and enough rows to matter.
	skewRatio, skewRows = 1.5, 1000
)

// draw takes a profile in which each fragment's operators come from the root down.
func draw(profile []explain.Measurement) drawing {
	d := drawing{Totals: newTotals(profile)}
	var operators []*operator
	for _, m := range profile {
		if len(d.Fragments) == 0 || last(d.Fragments).ID != m.Fragment {
			d.Fragments = append(d.Fragments, &fragment{ID: m.Fragment})
		}
		f := last(d.Fragments)
		if len(f.Operators) == 0 || last(f.Operators).id != m.OperatorID {
			o := &operator{Name: m.Operator, Detail: m.Detail, Fragment: m.Fragment, From: m.From, id: m.OperatorID}
			o.Indent = make([]struct{}, min(m.Depth, maxIndent))
			f.Operators, operators = append(f.Operators, o), append(operators, o)
		}
		total := d.Totals.Shares[slices.IndexFunc(d.Totals.Shares, func(s *share) bool { return s.Node == m.Node })]
		own := &share{Node: m.Node, Color: total.Color}
		for i, figure := range figures {
			if i == timeFigure && m.From != 0 {
				continue // it is spent waiting for others, and would dwarf the time that they work
			}
			own.Bars[i].value = m.Metrics[figure.metric]
			if i != rowsFigure || m.Operator == "Scan" {
				total.Bars[i].value += own.Bars[i].value
			}
		}
		last(f.Operators).Shares = append(last(f.Operators).Shares, own)
	}
	scale(operators...)
	scale(d.Totals)
	for _, o := range slices.Backward(operators) {
		if o.Skew != "" && (len(d.Skewed) == 0 || last(d.Skewed).Fragment != o.Fragment) {
			d.Skewed = append(d.Skewed, o)
		}
	}
	d.nest()
	return d
}

func last[T any](items []T) T { return items[len(items)-1] }

func byNode(a, b *share) int { return cmp.Compare(a.Node, b.Node) }

func newTotals(profile []explain.Measurement) *operator {
	totals := &operator{Name: "All operators"}
	for _, m := range profile {
		if at, found := slices.BinarySearchFunc(totals.Shares, &share{Node: m.Node}, byNode); !found {
			totals.Shares = slices.Insert(totals.Shares, at, &share{Node: m.Node})
		}
	}
	for i, s := range totals.Shares {
		s.Color = i % colors
	}
	return totals
}

func largest(figure int, operators ...*operator) (most int64) {
	for _, o := range operators {
		for _, s := range o.Shares {
			most = max(most, s.Bars[figure].value)
		}
	}
	return most
}

// scale gives the bars their texts and widths. A figure that is 0 on all of an operator's nodes is left blank.
func scale(operators ...*operator) {
	for i, figure := range figures {
		whole := largest(i, operators...)
		for _, o := range operators {
			own := largest(i, o)
			if i == rowsFigure {
				whole = own
				o.findSkew(own)
			}
			for _, s := range o.Shares {
				if b := &s.Bars[i]; own > 0 || i == rowsFigure {
					b.Text, b.Width = figure.format(b.value), percent(b.value, whole)
				}
			}
			slices.SortFunc(o.Shares, byNode)
		}
	}
}

func (o *operator) findSkew(most int64) {
	var total int64
	for _, s := range o.Shares {
		total += s.Bars[rowsFigure].value
	}
	if ratio := float64(most) * float64(len(o.Shares)) / float64(max(total, 1)); ratio >= skewRatio && most >= skewRows {
		o.Skew = fmt.Sprintf("%.1f×", ratio)
	}
}

// nest puts each fragment inside the first that reads it.
func (d *drawing) nest() {
	for _, reader := range slices.Clone(d.Fragments) {
		for _, o := range reader.Operators {
			if at := slices.IndexFunc(d.Fragments, func(f *fragment) bool { return f.ID == o.From }); at >= 0 && o.From != 0 {
				reader.Inputs = append(reader.Inputs, d.Fragments[at])
				d.Fragments = slices.Delete(d.Fragments, at, at+1)
			}
		}
	}
}
