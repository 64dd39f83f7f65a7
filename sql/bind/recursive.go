package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// recursion is the state of a WITH RECURSIVE query while it is being bound.
type recursion struct {
	isUnion bool
	// barriers counts those that enclosed the query itself.
	barriers int
	// node is nil until the non-recursive term is bound.
	node  *plan.Recursive
	names []string
	// step is the recursive term.
	step      *pg.SelectStmt
	traversal *traversal
	// previous is the mention of the previous round, once there is one.
	previous *relation
	// carried is set once the step gives the previous round's added columns after its own.
	carried bool
}

// carry adds to the step's select list the columns that SEARCH and CYCLE have added to the previous round.
func (r *recursion) carry(list *selectList) {
	added := r.previous.columns[len(r.previous.columns)-len(r.traversal.names):]
	list.values, list.names, r.carried = append(list.values, refs(added)...), append(list.names, r.traversal.names...), true
}

// barrier enters a construct from which no enclosing query may read itself, and returns the way back.
func (b *Binder) barrier(construct string) (leave func()) {
	b.barriers = append(b.barriers, construct)
	return func() { b.barriers = b.barriers[:len(b.barriers)-1] }
}

// bindRecursive binds a query that may read itself. Whether it does is known only afterwards.
func (c *cte) bindRecursive(stmt *pg.SelectStmt) (rel *relation, err error) {
	r := &recursion{isUnion: stmt.Op == pg.SetOperation_SETOP_UNION && len(stmt.LockingClause) == 0, barriers: len(c.home.barriers)}
	c.recursion = r
	defer func() { c.recursion = nil }()
	if r.isUnion {
		rel, err = c.home.with(stmt.WithClause, func(s *scope) (*relation, error) { return s.recursiveUnion(c, stmt) })
	} else {
		rel, err = c.home.query(stmt)
	}
	if err != nil || r.previous != nil {
		return rel, err
	}
	return rel, c.finishPlain(rel)
}

func (s *scope) recursiveUnion(c *cte, stmt *pg.SelectStmt) (*relation, error) {
	start, err := s.branch(stmt.Larg)
	if err != nil {
		return nil, err
	}
	r := c.recursion
	if r.names, err = c.columnNames(start.names); err != nil {
		return nil, err
	}
	if r.traversal, err = s.traversal(c, r.names); err != nil {
		return nil, err
	}
	r.names, r.step = append(r.names, r.traversal.names...), stmt.Rarg
	r.node = &plan.Recursive{Shared: s.ids.Shared(), Name: c.Ctename, Distinct: !stmt.All}
	for i, value := range append(refs(start.columns), r.traversal.first(refs(start.columns))...) {
		r.node.Output = append(r.node.Output, s.copiedColumn(r.names[i], value))
	}
	step, err := s.branch(stmt.Rarg)
	if err != nil {
		return nil, err
	}
	if r.previous == nil {
		rel, err := s.combine(stmt, start, step)
		if err != nil {
			return nil, err
		}
		return s.newScope(s).orderResult(stmt, rel)
	}
	if err := s.joinTerms(c, stmt, start, step); err != nil {
		return nil, err
	}
	return &relation{node: r.node, columns: slices.Clone(r.node.Output), names: r.names}, nil
}

// joinTerms checks that the recursive term gives what the other one does, and sets the node's inputs.
func (s *scope) joinTerms(c *cte, stmt *pg.SelectStmt, start, step *relation) error {
	switch {
	case len(stmt.SortClause) > 0:
		return sqlerr.At(parse.Location(stmt.SortClause[0]), sqlerr.FeatureNotSupported, "ORDER BY in a recursive query is not implemented")
	case stmt.LimitOffset != nil:
		return sqlerr.At(parse.Location(stmt.LimitOffset), sqlerr.FeatureNotSupported, "OFFSET in a recursive query is not implemented")
	case stmt.LimitCount != nil:
		return sqlerr.At(parse.Location(stmt.LimitCount), sqlerr.FeatureNotSupported, "LIMIT in a recursive query is not implemented")
	}
	r := c.recursion
	added := len(r.traversal.names)
	if added > 0 && stmt.Larg.Op != pg.SetOperation_SETOP_NONE {
		return sqlerr.New(sqlerr.FeatureNotSupported, "with a SEARCH or CYCLE clause, the left side of the UNION must be a SELECT")
	} else if added > 0 && !r.carried {
		return sqlerr.New(sqlerr.SyntaxError, "with a SEARCH or CYCLE clause, the right side of the UNION must be a SELECT that reads the query itself")
	}
	own := len(step.columns) - added
	parent := refs(step.columns[own:])
	step.columns = step.columns[:own]
	starts, steps, overall, err := s.align(stmt, start, step)
	if err != nil {
		return err
	}
	for i, column := range overall {
		if first := r.node.Output[i].Type; first != column.Type {
			return sqlerr.At(firstTarget(stmt, i), sqlerr.DatatypeMismatch,
				`recursive query "%s" column %d has type %s in non-recursive term but type %s overall`, c.Ctename, i+1, first, column.Type).
				WithHint("Cast the output of the non-recursive term to the correct type.")
		}
	}
	if r.node.Distinct && slices.ContainsFunc(refs(overall), func(e *expr.Expr) bool { return s.mayClash(e) }) {
		return sqlerr.At(c.Location, sqlerr.DatatypeMismatch, `recursive query "%s" has records that cannot be compared`, c.Ctename)
	}
	r.node.Start = s.reshape(start, append(starts, r.traversal.first(starts)...))
	r.node.Step = s.reshape(step, append(steps, r.traversal.next(steps, parent)...))
	return nil
}

// readWorkingTable binds a recursive query's mention of itself.
func (s *scope) readWorkingTable(c *cte, at int32) (*relation, error) {
	r := c.recursion
	refuse := func(where string) error {
		return sqlerr.At(at, sqlerr.InvalidRecursion, `recursive reference to query "%s" must not appear %s`, c.Ctename, where)
	}
	switch {
	case c.clause.binding != c:
		return nil, sqlerr.At(c.Location, sqlerr.FeatureNotSupported, "mutual recursion between WITH items is not implemented")
	case !r.isUnion:
		return nil, sqlerr.At(c.Location, sqlerr.InvalidRecursion,
			`recursive query "%s" does not have the form non-recursive-term UNION [ALL] recursive-term`, c.Ctename)
	case r.node == nil:
		return nil, refuse("within its non-recursive term")
	case len(s.barriers) > r.barriers:
		return nil, refuse("within " + s.barriers[len(s.barriers)-1])
	case r.previous != nil:
		return nil, refuse("more than once")
	}
	r.previous, s.recursion = s.sharedScan(r.node.Shared, c.Ctename, r.node.Output, r.names), r
	r.previous.hidden = len(r.traversal.names)
	r.traversal.stopAtCycles(r.previous)
	return r.previous, nil
}
