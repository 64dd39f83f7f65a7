package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// relation is a bound query.
type relation struct {
	node plan.Node
	// columns are the node's.
	columns []expr.Column
	names   []string
	// literals holds, by place, the untyped literals that a set operation or an INSERT
	// may still give a type. Until then their columns are text.
	literals map[int]*expr.Expr
	// hidden counts the last columns that a star leaves out.
	hidden int
	// single promises at most one row.
	single bool
	// union is set if the node is that Union, or the distinct rows of it.
	union *plan.Union
	// write is set if these are the rows that one returns.
	write *write
}

// values returns an expression for each column, with literals untyped.
func (r *relation) values() []*expr.Expr {
	values := refs(r.columns)
	for place, literal := range r.literals {
		values[place] = literal
	}
	return values
}

// query binds a query that can see the names of s.
func (s *scope) query(stmt *pg.SelectStmt) (*relation, error) {
	rel, err := s.branch(stmt)
	if err != nil {
		return nil, err
	}
	return rel, s.typeLiterals(rel)
}

func (b *Binder) typeLiterals(rel *relation) error {
	_, err := parse.Map(rel.values(), b.typed)
	rel.literals = nil
	return err
}

// branch is query for a caller that types the literals.
func (s *scope) branch(stmt *pg.SelectStmt) (*relation, error) {
	if err := s.proceed(); err != nil {
		return nil, err
	}
	if stmt.IntoClause != nil {
		return nil, sqlerr.At(stmt.IntoClause.Rel.Location, sqlerr.SyntaxError, "SELECT ... INTO is not allowed here")
	} else if err := checkLockable(stmt); err != nil {
		return nil, err
	}
	return s.with(stmt.WithClause, func(s *scope) (*relation, error) {
		var rel *relation
		var err error
		switch {
		case stmt.Op != pg.SetOperation_SETOP_NONE:
			rel, err = s.setOperation(stmt)
		case len(stmt.ValuesLists) > 0:
			rel, err = s.newScope(s).values(stmt.ValuesLists)
		default:
			return s.newScope(s).selectCore(stmt)
		}
		if err != nil {
			return nil, err
		}
		return s.newScope(s).orderResult(stmt, rel)
	})
}

// selectCore binds a SELECT in its own scope: first every clause, in terms of the rows
// of FROM, and then the plan that takes them through the clauses.
func (s *scope) selectCore(stmt *pg.SelectStmt) (*relation, error) {
	s.where = stmt.WhereClause
	node, err := s.from(stmt.FromClause)
	if err != nil {
		return nil, err
	}
	if err := s.windowClause(stmt.WindowClause); err != nil {
		return nil, err
	}
	list, err := s.selectList(inSelectList, stmt.TargetList)
	if err != nil {
		return nil, err
	}
	if s.recursion != nil && s.recursion.step == stmt {
		s.recursion.carry(list)
	}
	where, err := s.condition(inWhere, "WHERE", stmt.WhereClause)
	if err != nil {
		return nil, err
	}
	having, err := s.condition(inHaving, "HAVING", stmt.HavingClause)
	if err != nil {
		return nil, err
	}
	ending, err := s.ending(stmt, list)
	if err != nil {
		return nil, err
	}
	by, err := s.groupBy(stmt, list)
	if err != nil {
		return nil, err
	}
	s.passMatched(node)
	node = s.filter(node, where)
	single := len(stmt.FromClause) == 0
	returnsSets := s.findDeferred(deferredSet, slices.Concat(list.values, by.keys)...) != nil
	if len(stmt.GroupClause) > 0 || having != nil || len(s.aggregates) > 0 {
		if node, err = s.groupAndFilter(node, by, list, having); err != nil {
			return nil, err
		}
		single = len(by.sets) == 1 && (single || len(by.keys) == 0)
	}
	return s.lockRows(stmt, s.finish(s.planWindows(node, list.values), list, ending, single && !returnsSets), returnsSets)
}

func (s *scope) groupAndFilter(input plan.Node, by groupBy, list *selectList, having *expr.Expr) (plan.Node, error) {
	if s.recursion != nil && len(s.aggregates) > 0 {
		return nil, sqlerr.At(s.aggregates[0].at, sqlerr.InvalidRecursion, "aggregate functions are not allowed in a recursive query's recursive term")
	}
	conditions := having.Conjuncts()
	node, err := s.group(input, by, list.values, conditions)
	if err != nil || len(conditions) == 0 {
		return node, err
	}
	return s.filter(node, expr.And(conditions...)), nil
}

// orderResult applies the ORDER BY and LIMIT that follow VALUES or a set operation.
func (s *scope) orderResult(stmt *pg.SelectStmt, rel *relation) (*relation, error) {
	if len(stmt.SortClause) == 0 && stmt.LimitCount == nil && stmt.LimitOffset == nil {
		return rel, nil
	}
	src, err := s.newSource("", nil, rel.names, rel.columns)
	if err != nil {
		return nil, err
	}
	s.visible, s.clause = []*source{src}, inSelectList
	list := &selectList{values: refs(rel.columns), names: rel.names}
	ending, err := s.ending(stmt, list)
	if err != nil {
		return nil, err
	}
	if extra := list.values[len(list.names):]; len(extra) > 0 && (stmt.Op != pg.SetOperation_SETOP_NONE || len(s.aggregates) > 0) {
		return nil, sqlerr.At(s.locate(extra[0]), sqlerr.FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause").
			WithDetail("Only result column names can be used, not expressions or functions.")
	}
	return s.finish(s.planWindows(rel.node, list.values), list, ending, false), nil
}
