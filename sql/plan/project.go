package plan

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/expr"
)

// Project computes Output[i] as Values[i]. A column that it only passes along may keep its id.
type Project struct {
	Unary
	Output []expr.Column
	Values []*expr.Expr
}

// Keep returns a Project that passes the columns along.
func Keep(input Node, columns []expr.Column) *Project {
	p := &Project{Unary: Over(input), Output: make([]expr.Column, 0, len(columns)), Values: make([]*expr.Expr, 0, len(columns))}
	for _, column := range columns {
		p.Add(column, column.Ref())
	}
	return p
}

// Add appends an output column.
func (p *Project) Add(column expr.Column, value *expr.Expr) {
	p.Output, p.Values = append(p.Output, column), append(p.Values, value)
}

func (p *Project) Columns() []expr.Column         { return p.Output }
func (p *Project) Exprs() []**expr.Expr           { return places(p.Values) }
func (p *Project) DefinedColumns() []*expr.Column { return addresses(p.Output) }
func (p *Project) KeyColumns() []*expr.Column     { return nil }
func (p *Project) IsPure() bool                   { return true }
func (p *Project) Accept(visitor Visitor)         { visitor.VisitProject(p) }

func (p *Project) Clone() Node {
	c := *p
	c.Output = slices.Clone(c.Output)
	c.Values = slices.Clone(c.Values)
	return &c
}

func (p *Project) Heading(bool) (name, detail string) { return "Project", "" }

func (p *Project) Describe(out Printer) { describeProjection(out, p.Output, p.Values) }

func describeProjection(out Printer, output []expr.Column, values []*expr.Expr) {
	items := make([]string, len(output))
	for i, column := range output {
		items[i] = out.Column(column)
		if values[i].Column != column.ID {
			items[i] += " := " + out.Expr(values[i])
		}
	}
	out.Property("columns", strings.Join(items, ", "))
}
