package explain

import (
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Operator is one of a plan's, in words and with its figures. Unlike a plan it is small, and holds on to no table.
type Operator struct {
	Fragment plan.FragmentID `json:"fragment,omitempty"`
	ID       int             `json:"id"`
	// Depth is how far it is from its fragment's root. From is the fragment that a Receive reads.
	Depth int             `json:"depth,omitempty"`
	From  plan.FragmentID `json:"from,omitempty"`
	// Name and Detail are its heading, and Alias is what the query calls a scan's table.
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty"`
	Alias  string `json:"alias,omitempty"`
	// Properties are the lines of EXPLAIN, shortened. If they have constants, Masked has the same with ? for each.
	Properties []string `json:"properties,omitempty"`
	Masked     []string `json:"masked,omitempty"`
	// Estimate is the planner's, of its rows. StoredRows are those of a scan's table.
	Estimate   int64 `json:"estimate,omitempty"`
	StoredRows int64 `json:"stored_rows,omitempty"`
	// Nodes has the figures of each node that has reported any.
	Nodes []Figures `json:"nodes,omitempty"`
}

// Figures are an operator's metrics on one node.
type Figures struct {
	Node    string           `json:"node"`
	Metrics map[string]int64 `json:"metrics"`
}

// Total adds a metric up over the nodes.
func (o *Operator) Total(metric string) (total int64) {
	for _, figures := range o.Nodes {
		total += figures.Metrics[metric]
	}
	return total
}

// Mask takes the constants out of the properties.
func (o *Operator) Mask() {
	if o.Masked != nil {
		o.Properties, o.Masked = o.Masked, nil
	}
}

// Every statement's plan is put into words, so that must take little time and space whatever the plan.
const (
	mostTerms       = 2000
	longestConstant = 100
	longestProperty = 400
	ellipsis        = "…"
)

// abridgement is the state of a describer that leaves things out.
type abridgement struct {
	// terms and constants count the parts of expressions that have been printed.
	terms, constants int
	masking          bool
}

// omitsTerm reports whether there is no room for another part of an expression.
func (a *abridgement) omitsTerm() bool {
	if a == nil {
		return false
	}
	a.terms++
	return a.terms > mostTerms
}

// standIn returns what to print in place of a constant, or nothing.
func (a *abridgement) standIn(value types.Value) string {
	if a == nil {
		return ""
	}
	a.constants++
	switch {
	case a.masking:
		return "?"
	case len(value.Bytes) > longestConstant:
		return ellipsis
	}
	return ""
}

// Operators returns the plan's, by fragment and from each root down.
func (p *Plan) Operators(env *function.Env) (operators []Operator) {
	d := newDescriber(env, Options{Verbose: true}, nil) // which spares each source the listing of its columns
	d.abridged = &abridgement{}
	d.qualifyColumns(p.Fragments)
	figures := map[int][]Figures{}
	for _, m := range p.Profile {
		figures[m.OperatorID] = append(figures[m.OperatorID], Figures{m.Node, m.Metrics})
	}
	var visit func(fragment plan.FragmentID, node plan.Node, depth int)
	visit = func(fragment plan.FragmentID, node plan.Node, depth int) {
		o := d.outline(node)
		o.Fragment, o.Depth, o.Nodes = fragment, depth, figures[o.ID]
		operators = append(operators, o)
		for _, input := range node.Inputs() {
			visit(fragment, *input, depth+1)
		}
	}
	for id, fragment := range p.Fragments {
		visit(plan.FragmentID(id), fragment.Root, 0)
	}
	return operators
}

// qualifyColumns names the columns of tables as o.id and c.id, if the plan reads more than one.
func (d *describer) qualifyColumns(fragments []plan.Fragment) {
	var scans []*plan.Scan
	for _, fragment := range fragments {
		plan.Walk(fragment.Root, func(node plan.Node) {
			if scan, ok := node.(*plan.Scan); ok {
				scans = append(scans, scan)
			}
		})
	}
	for _, scan := range scans {
		table := scan.Alias
		if table == "" && scan.Table() != nil {
			table = scan.Source.Name(false)
		}
		for i := 0; len(scans) > 1 && table != "" && i < len(scan.Read); i++ {
			d.names[scan.Read[i].ID] = table + "." + scan.Read[i].Stored.Name
		}
	}
}

func (d *describer) outline(node plan.Node) Operator {
	o := Operator{ID: node.Info().ID, Estimate: int64(shownEstimate(node))}
	o.Name, o.Detail = node.Heading(false)
	o.Detail = shorten(o.Detail)
	switch node := node.(type) {
	case *plan.Receive:
		o.From = node.From
	case *plan.Scan:
		o.Alias = node.Alias
		if contents := node.Contents(); contents != nil {
			o.StoredRows = contents.Rows
		}
	}
	before := *d.abridged
	if before.terms > mostTerms {
		return o
	}
	o.Properties = d.shortProperties(node)
	if d.abridged.constants > before.constants {
		d.abridged.terms, d.abridged.masking = before.terms, true
		o.Masked = d.shortProperties(node)
		d.abridged.masking = false
	}
	return o
}

func (d *describer) shortProperties(node plan.Node) []string {
	p := &printer{d: d}
	node.Describe(p)
	for i, line := range p.lines {
		p.lines[i] = shorten(line)
	}
	return p.lines
}

func shorten(text string) string {
	if len(text) <= longestProperty {
		return text
	}
	return strings.ToValidUTF8(text[:longestProperty], "") + ellipsis
}
