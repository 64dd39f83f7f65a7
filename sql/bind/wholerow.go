package bind

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// padding is the side of an outer join that is filled with nulls for unmatched rows.
type padding struct {
	scope *scope
	side  *plan.Node
	// matched is null in the filled rows. It is added to the side when it is first wanted.
	matched expr.Column
}

// wholeRow binds a source's name where a value is wanted.
func (b *Binder) wholeRow(src *source, at int32) *expr.Expr {
	var values []*expr.Expr
	var names []string
	if src.row == nil {
		values, names = b.useFields(src.fields, at)
	}
	for _, f := range src.row {
		value := b.mention(f.value)
		b.at[value], values = at, append(values, value)
	}
	if src.scalar {
		return values[0]
	}
	var e *expr.Expr
	if src.rowType == nil {
		e = b.unlessPadded(src, namedRow(values, names))
	} else {
		e = b.unlessPadded(src, b.construct(src.rowType(), values))
	}
	b.wholeRows[e] = src
	return e
}

// unlessPadded returns e, or null for the rows in which an outer join has made up the source's.
func (b *Binder) unlessPadded(src *source, e *expr.Expr) *expr.Expr {
	p := src.padding
	if p == nil {
		return e
	}
	if p.matched.ID == 0 {
		p.matched = b.ids.Column("matched", types.Bool)
		marked := plan.Keep(*p.side, (*p.side).Columns())
		marked.Add(p.matched, expr.True)
		*p.side, b.owners[p.matched.ID], p.scope.matched = marked, p.scope, append(p.scope.matched, p.matched)
	}
	return expr.Case(e.Type, p.matched.Ref(), e, expr.Null(e.Type))
}

// passMatched carries the columns that were added late to outer joins and scans through the projections above them.
func (s *scope) passMatched(root plan.Node) {
	for _, column := range s.matched {
		passUp(root, column)
	}
	s.matched = nil
}

func passUp(node plan.Node, column expr.Column) (found bool) {
	project, isProject := node.(*plan.Project)
	if _, isScan := node.(*plan.Scan); (isProject || isScan) && slices.Contains(node.Columns(), column) {
		return true
	}
	found = slices.ContainsFunc(node.Inputs(), func(input *plan.Node) bool { return passUp(*input, column) })
	if found && isProject {
		project.Add(column, column.Ref())
	}
	return found
}
