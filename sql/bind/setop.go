package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func setOperationName(stmt *pg.SelectStmt) string {
	return strings.TrimPrefix(stmt.Op.String(), "SETOP_")
}

func (s *scope) setOperation(stmt *pg.SelectStmt) (*relation, error) {
	// Recursion may pass only through the sides whose rows depend on no other row.
	union := stmt.Op == pg.SetOperation_SETOP_UNION
	left, err := s.setOperand(stmt, stmt.Larg, stmt.All && !union)
	if err != nil {
		return nil, err
	}
	right, err := s.setOperand(stmt, stmt.Rarg, stmt.All && !union || stmt.Op == pg.SetOperation_SETOP_EXCEPT)
	if err != nil {
		return nil, err
	}
	return s.combine(stmt, left, right)
}

func (s *scope) setOperand(stmt, side *pg.SelectStmt, barsRecursion bool) (*relation, error) {
	if barsRecursion {
		defer s.barrier(setOperationName(stmt))()
	}
	return s.branch(side)
}

// align coerces the values of both sides to their common types, and makes columns of those.
func (s *scope) align(stmt *pg.SelectStmt, left, right *relation) (lefts, rights []*expr.Expr, columns []expr.Column, err error) {
	name := setOperationName(stmt)
	if len(left.columns) != len(right.columns) {
		return nil, nil, nil, sqlerr.At(firstTarget(stmt.Rarg, 0), sqlerr.SyntaxError, "each %s query must have the same number of columns", name)
	}
	lefts, rights = left.values(), right.values()
	for i := range lefts {
		pair := []*expr.Expr{lefts[i], rights[i]}
		t, err := s.unify(name, pair)
		if err == nil && (!stmt.All || stmt.Op != pg.SetOperation_SETOP_UNION) {
			s.sortsClashing, err = s.sortsClashing || s.mayClash(pair...), checkOrdered(t, "an equality", parse.Nowhere)
		}
		if err != nil {
			return nil, nil, nil, sqlerr.From(err).At(firstTarget(stmt.Rarg, i))
		}
		lefts[i], rights[i] = pair[0], pair[1]
		columns = append(columns, s.derivedColumn(left.names[i], t, pair...))
		s.passLoss(pair[0], columns[i])
	}
	return lefts, rights, columns, nil
}

// firstTarget locates a column of the first SELECT within a query.
func firstTarget(stmt *pg.SelectStmt, column int) int32 {
	stmt = FirstSelect(stmt)
	if column >= len(stmt.TargetList) {
		return parse.Nowhere
	}
	return stmt.TargetList[column].GetResTarget().Location
}

// reshape returns a node whose columns are the values, which are over the relation's columns.
func (s *scope) reshape(rel *relation, values []*expr.Expr) plan.Node {
	if slices.EqualFunc(values, rel.columns, func(value *expr.Expr, column expr.Column) bool { return value.Column == column.ID }) {
		return rel.node
	}
	return s.project(rel.node, values, rel.names)
}

func (s *scope) combine(stmt *pg.SelectStmt, left, right *relation) (*relation, error) {
	lefts, rights, columns, err := s.align(stmt, left, right)
	if err != nil {
		return nil, err
	}
	first, second := s.reshape(left, lefts), s.reshape(right, rights)
	rel := &relation{columns: columns, names: left.names}
	if stmt.Op != pg.SetOperation_SETOP_UNION {
		rel.node = s.compareCounts(stmt, first, second, columns)
		return rel, nil
	}
	branches := []plan.Node{first}
	if first == left.node && left.union != nil && (!stmt.All || first == left.union) {
		branches = left.union.Branches
	}
	rel.union = &plan.Union{Output: slices.Clone(columns), Branches: append(branches, second)}
	rel.node = rel.union
	if !stmt.All {
		rel.node = distinct(rel.node, columns)
	}
	return rel, nil
}

// compareCounts plans INTERSECT and EXCEPT by counting each distinct row on each side.
func (s *scope) compareCounts(stmt *pg.SelectStmt, left, right plan.Node, columns []expr.Column) plan.Node {
	isLeft := s.ids.Column("is_left", types.Bool)
	union := &plan.Union{Output: append(slices.Clone(columns), isLeft)}
	for i, side := range []plan.Node{left, right} {
		tagged := plan.Keep(side, side.Columns())
		tagged.Add(s.ids.Column(isLeft.Name, types.Bool), boolConst(i == 0))
		union.Branches = append(union.Branches, tagged)
	}
	inLeft, inRight := s.countRows(), s.countRows()
	inLeft.Filter, inRight.Filter = isLeft.Ref(), expr.Not(isLeft.Ref())
	var node plan.Node = &plan.Aggregate{
		Unary: plan.Over(union), Keys: slices.Clone(columns), Calls: []plan.AggregateCall{inLeft, inRight}, Role: plan.SetOperation,
	}
	m, n, zero := inLeft.Output.Ref(), inRight.Output.Ref(), expr.Int(types.Int8, 0)
	intersect := stmt.Op == pg.SetOperation_SETOP_INTERSECT
	switch {
	case stmt.All && intersect:
		node = s.repeat(node, expr.Case(types.Int8, expr.Compare(vector.Less, m, n), m, n))
	case stmt.All:
		node = s.repeat(node, expr.Call(function.Scalars.Must("-", types.Int8, types.Int8), types.Int8, m, n))
	default:
		kept := expr.And(expr.Compare(vector.Greater, m, zero), negatedIf(intersect, expr.Compare(vector.Equal, n, zero)))
		node = s.filter(node, kept)
	}
	return plan.Keep(node, columns)
}

// repeat gives each row so many times.
func (b *Binder) repeat(input plan.Node, times *expr.Expr) *plan.Unnest {
	return &plan.Unnest{Unary: plan.Over(input), Calls: []plan.SetCall{{
		Func:   function.Sets.Must("generate_series", types.Int8, types.Int8),
		Args:   []*expr.Expr{expr.Int(types.Int8, 1), times},
		Output: []expr.Column{b.ids.Column("copy", types.Int8)},
	}}}
}
