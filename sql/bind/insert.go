package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// inserter turns the values that a statement gives into whole rows of a table.
type inserter struct {
	*scope
	table *catalog.Table
	// beneath has the view that the statement names, if it does, and then those between that and the table.
	beneath []*writtenView
	// stamp is the first need that the statement has of the table.
	stamp access.Need
	// targets is the list of columns, if the statement has one.
	targets []*pg.ResTarget
	// places says which of the named relation's columns each value goes to.
	places []int
	// defaults holds those that have been bound.
	defaults []*expr.Expr
	// returned labels the columns of RETURNING.
	returned   []string
	overriding pg.OverridingKind
	// certain is set if each row that is completed will be written, as those of VALUES are.
	certain bool
	// commands are what it does to rows, as privileges, and reads is set once it has mentioned a column of the table.
	commands access.Privileges
	reads    bool
}

func (s *scope) newInserter(rv *pg.RangeVar, privilege access.Privileges, targets []*pg.ResTarget) (*inserter, error) {
	stored, err := s.LookupRelation(rv)
	if err != nil {
		return nil, err
	}
	_, computed := stored.(*catalog.Virtual)
	if noun := catalog.Noun(stored); noun != "table" && noun != "view" {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `cannot change %s "%s"`, noun, rv.Relname)
	} else if computed {
		return nil, sqlerr.Unsupported(`writing to the system relation "%s"`, rv.Relname)
	}
	in := &inserter{scope: s.newScope(s), stamp: s.need(privilege, stored), targets: targets}
	in.table, _ = stored.(*catalog.Table)
	if view, isView := stored.(*catalog.View); isView {
		if err := in.enterViews(view, privilege); err != nil {
			return nil, err
		}
	}
	in.defaults = make([]*expr.Expr, len(in.table.Columns))
	in.places, err = targetPlaces(stored.Describe(), targets)
	return in, err
}

// targetPlaces finds the listed columns. An empty list means all of them.
func targetPlaces(table *catalog.Header, targets []*pg.ResTarget) (places []int, err error) {
	next, latest := 0, -1
	for i, target := range targets {
		// Long lists are mostly in the table's order.
		place := next
		if place == len(table.Columns) || table.Columns[place].Name != target.Name {
			place = table.Find(target.Name)
		}
		if place < 0 {
			return nil, UndefinedColumn(table, target.Name).At(target.Location)
		}
		if place <= latest {
			if earlier := slices.Index(places, place); earlier >= 0 && (targets[earlier].Indirection == nil || targets[i].Indirection == nil) {
				return nil, RepeatedColumn(target.Name).At(target.Location)
			}
		}
		places, next, latest = append(places, place), place+1, max(latest, place)
	}
	for place := 0; len(targets) == 0 && place < len(table.Columns); place++ {
		places = append(places, place)
	}
	return places, nil
}

func (s *scope) insert(n *pg.InsertStmt) (*relation, error) {
	in, err := s.newInserter(n.Relation, access.Insert, parse.ResTargets(n.Cols))
	if err != nil {
		return nil, err
	}
	in.overriding = n.Override
	partitions, err := s.namedPartitions(in.table)
	if err != nil {
		return nil, err
	}
	rows, err := in.rows(n.SelectStmt.GetSelectStmt())
	if err != nil {
		return nil, err
	}
	node, columns := rows.node, rows.node.Columns()
	c := change{row: refs(columns)}
	if len(n.ReturningList) > 0 {
		if node, columns, err = in.asNamed(node, columns, expr.Column{}, nil); err != nil {
			return nil, err
		}
		in.scope = s.rowScope(in.named().Describe(), columns)
		in.parent = s
		_ = in.visible[0].rename(n.Relation.Alias, "table") // it names no columns
		if c.returned, err = in.returning(n.ReturningList, in.visible[0], columns); err != nil {
			return nil, err
		}
	}
	rel, err := in.store("INSERT", node, c)
	if err != nil {
		return nil, err
	}
	rel.write.Partitions = partitions
	return rel, nil
}

// cells binds values that are assigned to columns, with stars spread out and nil for DEFAULT.
func (s *scope) cells(nodes []*pg.Node) (values []*expr.Expr, err error) {
	for _, node := range nodes {
		more := []*expr.Expr{nil}
		if node.GetSetToDefault() == nil {
			if more, _, err = s.expandedExprs([]*pg.Node{node}); err != nil {
				return nil, err
			}
		}
		values = append(values, more...)
	}
	return values, nil
}

// rows binds the source of an INSERT, which is nil for DEFAULT VALUES.
func (in *inserter) rows(stmt *pg.SelectStmt) (*relation, error) {
	if stmt == nil {
		return in.listedRows([]*pg.Node{pg.MakeListNode(nil)})
	}
	if len(stmt.ValuesLists) > 0 && stmt.WithClause == nil && stmt.SortClause == nil && stmt.LockingClause == nil &&
		stmt.LimitCount == nil && stmt.LimitOffset == nil {
		return in.listedRows(stmt.ValuesLists)
	}
	rel, err := in.branch(stmt)
	if err != nil {
		return nil, err
	}
	values := rel.values()
	for i, value := range values {
		in.at[value] = firstTarget(stmt, i)
	}
	if values, err = in.complete(values); err != nil {
		return nil, err
	}
	rel.names = catalog.Names(in.table.Columns)
	return &relation{node: in.reshape(rel, values)}, nil
}

// listedRows binds VALUES whose cells are each assigned to their column, and may be DEFAULT.
func (in *inserter) listedRows(lists []*pg.Node) (*relation, error) {
	in.certain = true
	in.clause = inValues
	if len(lists) == 1 {
		in.clause = inInsertedRow
	}
	var width int
	rows, err := parse.Map(lists, func(list *pg.Node) ([]*expr.Expr, error) {
		values, err := in.cells(list.GetList().Items)
		if err != nil {
			return nil, err
		}
		if list == lists[0] {
			width = len(values)
		} else if len(values) != width {
			return nil, raggedValues(list)
		}
		return in.complete(values)
	})
	if err != nil {
		return nil, err
	}
	return in.tuples(rows, catalog.Names(in.table.Columns)), nil
}

// complete returns a value for each of the table's columns. A nil value stands for the default.
func (in *inserter) complete(values []*expr.Expr) (row []*expr.Expr, err error) {
	if extra := len(in.places); len(values) > extra {
		return nil, sqlerr.At(in.at[values[extra]], sqlerr.SyntaxError, "INSERT has more expressions than target columns")
	} else if len(values) < len(in.targets) {
		return nil, sqlerr.At(in.targets[len(values)].Location, sqlerr.SyntaxError, "INSERT has more target columns than expressions")
	}
	places, err := in.placesInTable(access.Insert, in.places[:len(values)], in.targets)
	if err != nil {
		return nil, err
	}
	in.needOnTarget(access.Insert, places)
	row = make([]*expr.Expr, len(in.table.Columns))
	for i, value := range values {
		place := places[i]
		if column := in.table.Columns[place]; column.Generated != "" {
			if value, err = in.overridden(column, value); err != nil {
				return nil, err
			}
		}
		if len(in.targets) > 0 && in.targets[i].Indirection != nil {
			row[place], err = in.assignPart(row[place], in.table.Columns[place], in.targets[i], value)
		} else if value != nil {
			row[place], err = in.assign(value, in.table.Columns[place], "expression")
		}
		if err != nil {
			return nil, err
		}
	}
	for place, value := range row {
		if value == nil {
			if row[place], err = in.insertedDefault(place); err != nil {
				return nil, err
			}
		}
	}
	return row, in.compute(in.table, row, in.certain, func(catalog.Column, []int) bool { return true })
}

func (b *Binder) assign(value *expr.Expr, column catalog.Column, what string) (*expr.Expr, error) {
	if !coercible(value.Type, column.Type, cast.Assignment) {
		return nil, sqlerr.At(b.locate(value), sqlerr.DatatypeMismatch, `column "%s" is of type %s but %s is of type %s`,
			column.Name, column.Declared().Base(), what, b.declaredType(value).Base()).WithHint("You will need to rewrite or cast the expression.")
	} else if err := b.checkRowCast(value, column.Type, b.locate(value)); err != nil {
		return nil, err
	}
	return b.convert(value, column.Declared())
}

// insertedDefault is defaultOf, unless a view that the row goes through has a default of its own.
func (in *inserter) insertedDefault(place int) (*expr.Expr, error) {
	value, err := in.defaultInViews(in.beneath, place)
	if column := in.table.Columns[place]; value != nil && column.Generated != "" {
		value, err = in.overridden(column, value)
	}
	if value != nil || err != nil {
		return value, err
	}
	return in.defaultOf(place)
}

func (in *inserter) defaultOf(place int) (_ *expr.Expr, err error) {
	if in.defaults[place] == nil {
		in.defaults[place], err = in.storedDefault(in.table.Columns[place])
	}
	return in.defaults[place], sqlerr.Unlocated(err)
}

// storedDefault gives null for a generated column, which only compute can fill.
func (b *Binder) storedDefault(column catalog.Column) (*expr.Expr, error) {
	text := cmp.Or(column.Default, b.domainDefault(column))
	if column.IsComputed() {
		return expr.Null(column.Type), nil
	} else if text == "" {
		return b.checked(expr.Null(column.Type), column.Declared(), false)
	}
	value, err := b.storedExpression(&catalog.Header{}, nil, text, nil)
	if err != nil {
		return nil, err
	}
	return b.assignStored(value, column, "default expression")
}

// assignStored is assign for an expression that is stored. A literal that is too long for its column is an error only once it is used.
func (b *Binder) assignStored(value *expr.Expr, column catalog.Column, what string) (_ *expr.Expr, err error) {
	if value.Type == types.Unknown && !column.Type.Element().Is(types.KindInterval) {
		if value, err = b.convert(value, column.Type.Base()); err != nil {
			return nil, err
		}
	}
	return b.assign(value, column, what)
}

// namedPartitions finds those of INSERT's PARTITION clause. Their names need no schema.
func (b *Binder) namedPartitions(table *catalog.Table) (ids []catalog.ID, err error) {
	for _, ref := range b.stmt.Clauses.Partitions {
		name, err := b.SplitName(parse.Words(ref.Fields), ref.Location)
		if err != nil {
			return nil, err
		}
		var matches []catalog.ID
		for p := range table.Partitioning.All() {
			if p.Name.Name == name.Name && (name.Schema == "" || name.Schema == p.Name.Schema) {
				matches = append(matches, p.ID)
			}
		}
		switch {
		case len(matches) == 0:
			return nil, NotAPartition(written(name), table).At(ref.Location)
		case len(matches) > 1:
			return nil, sqlerr.At(ref.Location, sqlerr.AmbiguousAlias, `partition name "%s" is ambiguous`, name.Name)
		case !slices.Contains(ids, matches[0]):
			ids = append(ids, matches[0])
		}
	}
	return ids, nil
}

// NotAPartition returns the error of naming a relation as one of a table's.
func NotAPartition(name string, table *catalog.Table) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedTable, `relation "%s" is not a partition of relation "%s"`, name, table.Name.Name)
}
