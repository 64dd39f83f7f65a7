package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// subquery is a query within an expression. It becomes the right side of a join.
type subquery struct {
	syntax *pg.Node
	node   plan.Node
	// outer lists its references to the columns of enclosing queries.
	outer []*expr.Expr
	// marks makes it a MarkJoin. Otherwise it is a LeftJoin, and has at most one row.
	marks bool
}

func (s *scope) subLink(node *pg.Node) (*expr.Expr, error) {
	n := node.GetSubLink()
	rel, err := s.innerQuery(n)
	if err != nil {
		return nil, err
	}
	switch {
	case n.SubLinkType == pg.SubLinkType_EXISTS_SUBLINK:
		return s.mark(node, rel), nil
	case n.SubLinkType == pg.SubLinkType_ANY_SUBLINK || n.SubLinkType == pg.SubLinkType_ALL_SUBLINK:
		return s.quantified(node, rel)
	case len(rel.columns) != 1:
		return nil, sqlerr.At(n.Location, sqlerr.SyntaxError, "subquery must return only one column")
	case n.SubLinkType == pg.SubLinkType_ARRAY_SUBLINK:
		return s.collect(node, rel)
	}
	s.subqueryLabels[n] = rel.names[0]
	return s.singleRow(node, rel)[0], nil
}

func (s *scope) innerQuery(n *pg.SubLink) (*relation, error) {
	if s.clause.noSubqueries {
		return nil, sqlerr.At(n.Location, sqlerr.FeatureNotSupported, "cannot use subquery in %s", s.clause.name)
	}
	defer s.barrier("a subquery")()
	return s.query(n.Subselect.GetSelectStmt())
}

func (s *scope) postponeSubquery(syntax *pg.Node, node plan.Node, columns ...expr.Column) *deferred {
	d := &deferred{kind: deferredSubquery, at: parse.Location(syntax), subquery: &subquery{syntax: syntax, node: node, outer: s.outerRefs(node)}}
	s.postpone(d, columns...)
	return d
}

// outerRefs returns a subquery's references to this query and to those around it.
func (s *scope) outerRefs(root plan.Node) (outer []*expr.Expr) {
	plan.Walk(root, func(node plan.Node) {
		for _, place := range node.Exprs() {
			(*place).Any(func(e *expr.Expr) bool {
				if owner := s.owners[e.Column]; owner != nil && owner.number <= s.number {
					outer = append(outer, e)
				}
				return false
			})
		}
	})
	return outer
}

func (s *scope) joinSubquery(input plan.Node, d *deferred) plan.Node {
	join := &plan.Join{Kind: plan.LeftJoin, Left: input, Right: d.subquery.node, Subquery: true}
	join.Lateral = slices.ContainsFunc(d.subquery.outer, func(ref *expr.Expr) bool { return s.owners[ref.Column] == s })
	if d.subquery.marks {
		join.Kind, join.Mark = plan.MarkJoin, d.columns[0]
	}
	if len(d.operands) > 0 {
		join.Test = d.operands[0]
	}
	return join
}

// mark returns whether the subquery has a row or, given a test, whether any row passes it.
func (s *scope) mark(syntax *pg.Node, rel *relation, test ...*expr.Expr) *expr.Expr {
	d := s.postponeSubquery(syntax, rel.node, s.ids.Column("mark", types.Bool))
	d.subquery.marks, d.operands = true, test
	return d.columns[0].Ref()
}

// quantified binds IN, ANY and ALL.
func (s *scope) quantified(syntax *pg.Node, rel *relation) (*expr.Expr, error) {
	n := syntax.GetSubLink()
	left, err := s.operand(n.Testexpr)
	if err != nil {
		return nil, err
	}
	if err := checkWidth(rel, len(left.items), n.Location); err != nil {
		return nil, err
	}
	name := "="
	if len(n.OperName) > 0 {
		if name, err = s.builtinName(n.OperName, n.Location); err != nil {
			return nil, err
		}
	}
	test, err := s.binary(name, n.Location, s.repeatable(left), operand{items: refs(rel.columns), isRow: left.isRow})
	switch {
	case err != nil:
		return nil, err
	case test.Type != types.Bool:
		return nil, sqlerr.At(n.Location, sqlerr.DatatypeMismatch, "row comparison operator must yield type boolean, not type %s", test.Type)
	case n.SubLinkType == pg.SubLinkType_ALL_SUBLINK:
		return expr.Not(s.mark(syntax, rel, negate(test))), nil
	}
	return s.mark(syntax, rel, test), nil
}

func checkWidth(rel *relation, width int, at int32) error {
	switch {
	case len(rel.columns) > width:
		return sqlerr.At(at, sqlerr.SyntaxError, "subquery has too many columns")
	case len(rel.columns) < width || width == 0:
		return sqlerr.At(at, sqlerr.SyntaxError, "subquery has too few columns")
	}
	return nil
}

// rowSubquery binds the right side of (a, b) = (SELECT ...).
func (s *scope) rowSubquery(syntax *pg.Node, width int) (operand, error) {
	rel, err := s.innerQuery(syntax.GetSubLink())
	if err != nil {
		return operand{}, err
	}
	if err := checkWidth(rel, width, parse.Location(syntax)); err != nil {
		return operand{}, err
	}
	return operand{items: s.singleRow(syntax, rel), isRow: true}, nil
}

// singleRow returns the values of a subquery's only row. Reading one fails if there are more rows.
func (s *scope) singleRow(syntax *pg.Node, rel *relation) []*expr.Expr {
	if rel.single {
		s.postponeSubquery(syntax, rel.node, rel.columns...)
		return refs(rel.columns)
	}
	count := s.countRows()
	node := &plan.Aggregate{Unary: plan.Over(rel.node), Calls: []plan.AggregateCall{count}}
	values := make([]*expr.Expr, len(rel.columns))
	for i, column := range rel.columns {
		first := s.internalAggregate(function.Aggregates.Must("first_row", types.AnyElement), column.Type, column.Ref())
		node.Calls = append(node.Calls, first)
		values[i] = internalCall("single_row", s.declaredType(column.Ref()), first.Output.Ref(), count.Output.Ref())
	}
	s.postponeSubquery(syntax, node, node.Columns()...)
	return values
}

// collect binds ARRAY(SELECT ...).
func (s *scope) collect(syntax *pg.Node, rel *relation) (*expr.Expr, error) {
	at := parse.Location(syntax)
	call, err := s.resolveCall("array_agg", at, refs(rel.columns))
	if err != nil {
		return nil, err
	}
	array := s.internalAggregate(call.Declared.(*function.Aggregate), call.result, call.args...)
	s.postponeSubquery(syntax, &plan.Aggregate{Unary: plan.Over(rel.node), Calls: []plan.AggregateCall{array}}, array.Output)
	empty := expr.Const(call.result, types.List(nil).Value(call.result.Element()))
	return expr.Coalesce(s.declaredResult(call), array.Output.Ref(), empty), nil
}
