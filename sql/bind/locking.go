package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function/system"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// A locking clause has the ids of its tables' rows carried up to the end of its query, past any LIMIT, where a filter notes
// them. The engine locks them once the plan has run, and runs it again if they have changed meanwhile.

// rowLock is how the rows of one item of FROM are locked.
type rowLock struct {
	strength system.RowStrength
	wait     system.RowWait
}

func lockOf(node *pg.Node) rowLock {
	n := node.GetLockingClause()
	return rowLock{system.RowStrength(n.Strength - pg.LockClauseStrength_LCS_FORKEYSHARE), system.RowWait(n.WaitPolicy - pg.LockWaitPolicy_LockWaitBlock)}
}

func (l rowLock) notAllowed(with string) error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "%s is not allowed with %s", l.strength, with)
}

// checkLockable refuses the locking clauses of a query whose rows are none of a table's.
func checkLockable(stmt *pg.SelectStmt) error {
	if len(stmt.LockingClause) == 0 {
		return nil
	}
	switch l := lockOf(stmt.LockingClause[0]); {
	case stmt.Op != pg.SetOperation_SETOP_NONE:
		return l.notAllowed("UNION/INTERSECT/EXCEPT")
	case len(stmt.ValuesLists) > 0:
		return sqlerr.New(sqlerr.FeatureNotSupported, "%s cannot be applied to VALUES", l.strength)
	case len(stmt.DistinctClause) > 0:
		return l.notAllowed("DISTINCT clause")
	case len(stmt.GroupClause) > 0:
		return l.notAllowed("GROUP BY clause")
	case stmt.HavingClause != nil:
		return l.notAllowed("HAVING clause")
	case stmt.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES && l.wait == system.SkipLocked:
		return sqlerr.New(sqlerr.SyntaxError, "SKIP LOCKED and WITH TIES options cannot be used together")
	}
	return nil
}

// lockRows applies the locking clauses of a SELECT to its plan.
func (s *scope) lockRows(stmt *pg.SelectStmt, rel *relation, returnsSets bool) (*relation, error) {
	if len(stmt.LockingClause) == 0 {
		return rel, nil
	} else if l := lockOf(stmt.LockingClause[0]); len(s.aggregates) > 0 {
		return nil, l.notAllowed("aggregate functions")
	} else if returnsSets {
		return nil, l.notAllowed("set-returning functions in the target list")
	}
	locks, err := s.itemLocks(stmt.LockingClause)
	if err != nil || s.resolution != nil {
		return rel, err
	}
	var notes []*expr.Expr
	for _, src := range s.declared {
		l, locked := locks[src]
		if !locked {
			continue
		} else if src.stored != nil {
			s.need(access.Update, src.stored)
		}
		for _, scan := range tablesOf(src.node) {
			note, err := s.lockScan(&rel.node, scan, l)
			if err != nil {
				return nil, err
			}
			notes = append(notes, note)
		}
	}
	if notes != nil {
		rel.node = plan.Keep(&plan.Filter{Unary: plan.Over(rel.node), Condition: expr.And(notes...)}, rel.columns)
	}
	return rel, nil
}

// itemLocks gives each item of FROM the strongest of the clauses that apply to it.
func (s *scope) itemLocks(clauses []*pg.Node) (map[*source]rowLock, error) {
	locks := map[*source]rowLock{}
	for _, clause := range clauses {
		l, items := lockOf(clause), s.declared
		if names := clause.GetLockingClause().LockedRels; names != nil {
			var err error
			if items, err = parse.Map(names, func(name *pg.Node) (*source, error) { return s.lockedItem(name.GetRangeVar(), l) }); err != nil {
				return nil, err
			}
		}
		for _, src := range items {
			if src.node != nil {
				locks[src] = rowLock{max(locks[src].strength, l.strength), max(locks[src].wait, l.wait)}
			}
		}
	}
	return locks, nil
}

func (s *scope) lockedItem(rv *pg.RangeVar, l rowLock) (*source, error) {
	if rv.Schemaname != "" {
		return nil, sqlerr.At(rv.Location, sqlerr.SyntaxError, "%s must specify unqualified relation names", l.strength)
	}
	at := slices.IndexFunc(s.declared, func(src *source) bool { return src.knownAs == rv.Relname || src.name == rv.Relname })
	if at < 0 {
		return nil, sqlerr.At(rv.Location, sqlerr.UndefinedTable, `relation "%s" in %s clause not found in FROM clause`, rv.Relname, l.strength)
	}
	src, what := s.declared[at], "a function"
	if _, isWith := src.node.(*plan.SharedScan); isWith {
		what = "a WITH query"
	} else if src.node != nil {
		return src, nil
	} else if src.isJoin || src.isUsing {
		what = "a join"
	}
	return nil, sqlerr.At(rv.Location, sqlerr.FeatureNotSupported, "%s cannot be applied to %s", l.strength, what)
}

// fromInputs returns the inputs of a node that stand in FROM, and not in an expression or in WITH.
func fromInputs(node plan.Node) []*plan.Node {
	switch node := node.(type) {
	case *plan.With:
		return []*plan.Node{&node.Body}
	case *plan.Join:
		if node.Subquery || node.Kind > plan.FullJoin {
			return []*plan.Node{&node.Left}
		}
	}
	return node.Inputs()
}

func tablesOf(node plan.Node) (scans []*plan.Scan) {
	if scan, isScan := node.(*plan.Scan); isScan && scan.Table() != nil {
		return []*plan.Scan{scan}
	}
	for _, input := range fromInputs(node) {
		scans = append(scans, tablesOf(*input)...)
	}
	return scans
}

// lockScan has a plan give the ids of a scan's rows, and returns the condition that notes them.
func (b *Binder) lockScan(root *plan.Node, scan *plan.Scan, l rowLock) (*expr.Expr, error) {
	table := scan.Table()
	if table.Materialized != nil {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `cannot lock rows in materialized view "%s"`, table.Name.Name)
	}
	// A view's table is locked with the rights that it is read with.
	reader := b.Actor
	b.Actor = b.Actor.As(scan.Need().Role)
	b.need(access.Update, table)
	b.Actor, b.locksRowsOf = reader, append(b.locksRowsOf, table)

	path, whole := pathTo(root, scan), table.Root().ID
	if path == nil {
		return nil, sqlerr.Unsupported("%s of this item", l.strength)
	}
	visible, err := b.visibleRows(scan, table, scan.Need(), access.Update)
	if err != nil {
		return nil, err
	}
	*path[0] = visible
	path = pathTo(root, scan)
	var id expr.Column
	if at := slices.IndexFunc(scan.Read, func(c plan.ScanColumn) bool { return c.Stored.ID == catalog.RowID.ID }); at >= 0 {
		id = scan.Read[at].Column
	} else {
		id = b.readRowID(scan)
	}
	for i := 1; i < len(path); i++ {
		if err := passOn(*path[i], path[i-1], id, l); err != nil {
			return nil, err
		}
	}
	if l.wait == system.SkipLocked && !b.Describing() {
		taken, err := b.Host.TakenRows(whole, l.strength)
		if err != nil {
			return nil, err
		}
		free := internalCall("row_is_free", types.Bool, expr.Const(types.Bytea, types.Value{Bytes: string(taken)}), id.Ref())
		*path[0] = &plan.Filter{Unary: plan.Over(scan), Condition: free}
	}
	how := []*expr.Expr{expr.Int(types.Int8, int64(whole)), expr.Int(types.Int8, int64(l.strength)), expr.Int(types.Int8, int64(l.wait))}
	return internalCall("lock_row", types.Bool, append(how, id.Ref())...), nil
}

// pathTo returns the places from that of a scan up to another, or nil if the scan is not beneath that.
func pathTo(place *plan.Node, scan *plan.Scan) []*plan.Node {
	if *place == plan.Node(scan) {
		return []*plan.Node{place}
	}
	for _, input := range (*place).Inputs() {
		if path := pathTo(input, scan); path != nil {
			return append(path, place)
		}
	}
	return nil
}

// passOn has a node give the id that one of its inputs does.
func passOn(node plan.Node, input *plan.Node, id expr.Column, l rowLock) error {
	switch node := node.(type) {
	case *plan.Project:
		if plan.Position(node.Output, id.ID) < 0 {
			node.Output, node.Values = append(slices.Clip(node.Output), id), append(slices.Clip(node.Values), id.Ref())
		}
	case *plan.Join:
		if node.Kind == plan.FullJoin || node.Kind == plan.LeftJoin && input == &node.Right || node.Kind == plan.RightJoin && input == &node.Left {
			return sqlerr.New(sqlerr.FeatureNotSupported, "%s cannot be applied to the nullable side of an outer join", l.strength)
		}
	case *plan.Window:
		return l.notAllowed("window functions")
	}
	if plan.Position(node.Columns(), id.ID) < 0 {
		return l.notAllowed("a subquery that groups or combines rows")
	}
	return nil
}

// ReadAs has the binder declare needs as a view's query would, until restore is called.
func (b *Binder) ReadAs(view *catalog.View) (restore func()) {
	outer := b.Actor
	b.Actor = b.readerOf(view)
	return func() { b.Actor = outer }
}
