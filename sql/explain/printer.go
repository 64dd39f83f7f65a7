package explain

import (
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// properties collects the lines beneath an operator's heading.
type properties []string

func (p *properties) add(label, value string) {
	if value != "" {
		*p = append(*p, label+": "+value)
	}
}

func (d *describer) properties(node plan.Node) properties {
	p := &printer{d: d}
	node.Describe(p)
	p.lines = append(p.lines, node.Info().Notes...)
	switch node := node.(type) {
	case *plan.Join:
		p.lines.add("adapted", d.adaptation(node))
		p.lines.add("adapted", d.reversal(node))
	case *plan.Scan:
		p.lines.add("adapted", d.takeover(node))
	}
	return p.lines
}

// printer is the plan.Printer of one node.
type printer struct {
	d     *describer
	lines properties
}

func (p *printer) Property(label, value string)         { p.lines.add(label, value) }
func (p *printer) Verbose() bool                        { return p.d.show.Verbose }
func (p *printer) Operand(e *expr.Expr) string          { return p.d.operand(e) }
func (p *printer) Column(column expr.Column) string     { return p.d.column(column) }
func (p *printer) SortKey(key plan.SortKey) string      { return p.d.sortKey(key) }
func (p *printer) FilterOrigin(id plan.FilterID) string { return p.d.filterOrigins[id] }

func (p *printer) Expr(e *expr.Expr) string {
	if e == nil {
		return ""
	}
	return p.d.expr(e)
}
