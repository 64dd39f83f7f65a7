package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// inserter turns the values that a statement gives into whole rows of a table.
type inserter struct {
	*scope
	table *catalog.Table
	// targets is the list of columns, if the statement has one.
	targets []*pg.ResTarget
	// places says which of the table's columns each value goes to.
	places []int
	// defaults holds those that have been bound.
	defaults []*expr.Expr
	// returned labels the columns of RETURNING.
	returned   []string
	overriding pg.OverridingKind
	// certain is set if each row that is completed will be written, as those of VALUES are.
	certain bool
}

func (b *binder) newInserter(rv *pg.RangeVar, targets []*pg.ResTarget) (*inserter, error) {
	stored, err := b.lookupRelation(rv)
	if err != nil {
		return nil, err
	}
	table, ok := stored.(*catalog.Table)
	if noun := catalog.Noun(stored); noun != "table" && noun != "view" {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `cannot change %s "%s"`, noun, rv.Relname)
	} else if !ok {
		return nil, sqlerr.Unsupported(`writing to the view "%s"`, rv.Relname)
	}
	in := &inserter{scope: b.newScope(nil), table: table, targets: targets, defaults: make([]*expr.Expr, len(table.Columns))}
	in.places, err = targetPlaces(&table.Header, targets)
	return in, err
}

// targetPlaces finds the listed columns. An empty list means all of them.
func targetPlaces(table *catalog.Header, targets []*pg.ResTarget) (places []int, err error) {
	for i, target := range targets {
		place := columnPosition(table.Columns, target.Name)
		if place < 0 {
			return nil, undefinedColumnOf(table, target.Name).At(target.Location)
		}
		if earlier := slices.Index(places, place); earlier >= 0 && (targets[earlier].Indirection == nil || targets[i].Indirection == nil) {
			return nil, repeatedColumn(target.Name).At(target.Location)
		}
		places = append(places, place)
	}
	for place := 0; len(targets) == 0 && place < len(table.Columns); place++ {
		places = append(places, place)
	}
	return places, nil
}

func (b *binder) insert(n *pg.InsertStmt) (Statement, error) {
	if n.OnConflictClause != nil {
		return b.upsert(n)
	}
	in, err := b.newInserter(n.Relation, resTargets(n.Cols))
	if err != nil {
		return nil, err
	}
	in.overriding = n.Override
	b.need(access.Insert, in.table)
	partitions, err := b.namedPartitions(in.table)
	if err != nil {
		return nil, err
	}
	rel, err := in.with(n.WithClause, func(s *scope) (*relation, error) {
		in.scope = s
		rel, err := in.rows(n.SelectStmt.GetSelectStmt())
		if err != nil || len(n.ReturningList) == 0 {
			return rel, err
		}
		columns := rel.node.Columns()
		in.scope = b.rowScope(&in.table.Header, columns)
		in.parent = s
		if err := in.visible[0].rename(n.Relation.Alias, "table"); err != nil {
			return nil, err
		}
		values, err := in.returning(n.ReturningList, in.visible[0], columns)
		return &relation{node: in.project(rel.node, append(refs(columns), values...), nil)}, err
	})
	if err != nil {
		return nil, err
	}
	return in.finishWrite(rel.node, func(rows plan.Node) (Statement, error) {
		insert, err := b.write(in.table, rows)
		insert.Query.Root.(*plan.Write).Partitions = partitions
		return insert, err
	})
}

// write stores rows that have the table's columns.
func (b *binder) write(table *catalog.Table, rows plan.Node) (*Insert, error) {
	checks, err := b.writeChecks(table, rows.Columns())
	return writing(&plan.Write{Unary: plan.Over(rows), Table: table, Checks: checks}, b.ids), err
}

// writing completes a Write into a statement.
func writing(write *plan.Write, ids *plan.IDs) *Insert {
	if write.Table.Parent != nil && !write.DeletesOnly {
		var positions []int
		columns := write.Input.Columns()
		write.Table, positions = write.Table.InStoredOrder()
		write.Input = plan.Keep(write.Input, append(pick(columns, positions), columns[len(positions):]...))
	}
	if keys := write.Table.SortBy; !write.DeletesOnly {
		write.Input = sorted(write.Input, sortKeys(pick(write.Input.Columns(), keys), make([]direction, len(keys))))
	}
	write.Receipt = ids.Column("receipt", types.Bytea)
	return &Insert{Table: write.Table, Query: &plan.Query{Root: write, Names: []string{write.Receipt.Name}, IDs: ids}}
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
	rel.names = storedNames(in.table.Columns)
	return &relation{node: in.reshape(rel, values)}, nil
}

// listedRows binds VALUES whose cells are each assigned to their column, and may be DEFAULT.
func (in *inserter) listedRows(lists []*pg.Node) (*relation, error) {
	in.certain = true
	if in.clause = inValues; len(lists) == 1 {
		in.clause = inInsertedRow
	}
	var width int
	rows, err := mapAll(lists, func(list *pg.Node) ([]*expr.Expr, error) {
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
	return in.tuples(rows, storedNames(in.table.Columns)), nil
}

// complete returns a value for each of the table's columns. A nil value stands for the default.
func (in *inserter) complete(values []*expr.Expr) (row []*expr.Expr, err error) {
	if extra := len(in.places); len(values) > extra {
		return nil, errorAt(in.at[values[extra]], sqlerr.SyntaxError, "INSERT has more expressions than target columns")
	} else if len(values) < len(in.targets) {
		return nil, errorAt(in.targets[len(values)].Location, sqlerr.SyntaxError, "INSERT has more target columns than expressions")
	}
	row = make([]*expr.Expr, len(in.table.Columns))
	for i, value := range values {
		place := in.places[i]
		if column := in.table.Columns[place]; column.Generation != "" {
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
			if row[place], err = in.defaultOf(place); err != nil {
				return nil, err
			}
		}
	}
	return row, in.compute(in.table, row, in.certain, isComputed)
}

func (b *binder) assign(value *expr.Expr, column catalog.Column, what string) (*expr.Expr, error) {
	if !coercible(value.Type, column.Type, cast.Assignment) {
		return nil, errorAt(b.locate(value), sqlerr.DatatypeMismatch, `column "%s" is of type %s but %s is of type %s`,
			column.Name, column.Type.Base(), what, value.Type.Base()).WithHint("You will need to rewrite or cast the expression.")
	}
	return b.convert(value, column.Type)
}

// assignPart stores a value at a subscript of an array or a jsonb, which is nil if nothing has been stored yet.
func (s *scope) assignPart(array *expr.Expr, column catalog.Column, target *pg.ResTarget, value *expr.Expr) (*expr.Expr, error) {
	var subscripts []*pg.A_Indices
	for _, step := range target.Indirection {
		subscripts = append(subscripts, step.GetAIndices())
	}
	switch {
	case value == nil:
		return nil, errorAt(target.Location, sqlerr.FeatureNotSupported, "cannot set an array element to DEFAULT")
	case !column.Type.Array && column.Type != types.JSONB || slices.Contains(subscripts, nil):
		return nil, errorAt(target.Location, sqlerr.DatatypeMismatch, `cannot assign to a part of column "%s" of type %s`, column.Name, column.Type)
	case array == nil:
		array = expr.Null(column.Type)
	}
	if column.Type == types.JSONB {
		return s.assignJSON(array, column, subscripts, value, target.Location)
	}
	bounds, sliced, err := s.arrayBounds(subscripts)
	if err != nil {
		return nil, err
	}
	name, part := "array_assign_slice", column
	if !sliced {
		name, part.Type = "array_assign", column.Type.Element()
	}
	if value, err = s.assign(value, part, "expression"); err != nil {
		return nil, err
	}
	return internalCall(name, column.Type, append([]*expr.Expr{array, value}, bounds...)...), nil
}

func (in *inserter) defaultOf(place int) (_ *expr.Expr, err error) {
	if in.defaults[place] == nil {
		in.defaults[place], err = in.storedDefault(in.table.Columns[place])
	}
	return in.defaults[place], unlocated(err)
}

// storedDefault gives null for a generated column, which only compute can fill.
func (b *binder) storedDefault(column catalog.Column) (*expr.Expr, error) {
	if column.Default == "" || isComputed(column) {
		return expr.Null(column.Type), nil
	}
	_, syntax, err := parseExpression(column.Default)
	if err != nil {
		return nil, err
	}
	return b.columnDefault(column, syntax)
}

func (b *binder) columnDefault(column catalog.Column, syntax *pg.Node) (*expr.Expr, error) {
	value, err := b.newScope(nil).exprIn(inDefault, syntax)
	if sqlerr.Is(err, sqlerr.UndefinedColumn) {
		return nil, errorAt(location(syntax), sqlerr.FeatureNotSupported, "cannot use column reference in DEFAULT expression")
	} else if err != nil {
		return nil, err
	}
	if len(b.schedule([]*expr.Expr{value})) > 0 { // it would be evaluated once for many rows
		return nil, sqlerr.Unsupported("a DEFAULT that tests a volatile value repeatedly").At(location(syntax))
	}
	return b.assignStored(value, column, "default expression")
}

// assignStored is assign for an expression that is stored. A literal that is too long for its column is an error only once it is used.
func (b *binder) assignStored(value *expr.Expr, column catalog.Column, what string) (_ *expr.Expr, err error) {
	if value.Type == types.Unknown && !column.Type.Element().Is(types.KindInterval) {
		if value, err = b.convert(value, column.Type.Base()); err != nil {
			return nil, err
		}
	}
	return b.assign(value, column, what)
}
