package ddl

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

func (b *binder) createTableAs(n *pg.CreateTableAsStmt) (*statement.Statement, error) {
	switch {
	case n.Objtype == pg.ObjectType_OBJECT_MATVIEW:
		return b.createMaterialized(n)
	case n.Query.GetSelectStmt() == nil:
		return nil, sqlerr.Unsupported("CREATE TABLE AS EXECUTE")
	}
	return b.tableFromQuery(n.Into, n.Query.GetSelectStmt(), n.IfNotExists)
}

func (b *binder) selectInto(query *pg.SelectStmt) (*statement.Statement, error) {
	query = proto.CloneOf(query)
	first := bind.FirstSelect(query)
	into := first.IntoClause
	first.IntoClause = nil
	return b.tableFromQuery(into, query, false)
}

func (b *binder) tableFromQuery(into *pg.IntoClause, query *pg.SelectStmt, ifNotExists bool) (_ *statement.Statement, err error) {
	var rows *bind.Rows
	var columns []catalog.Column
	if into.SkipData {
		columns, err = b.ColumnsOfQuery(query)
	} else {
		rows, columns, err = b.RowsOfQuery(query)
	}
	if err != nil {
		return nil, err
	}
	stmt := statement.New("CREATE TABLE AS")
	table, err := b.tableWithColumns(into, columns, ifNotExists)
	if err != nil || table == nil {
		return stmt, err
	}
	stmt.Steps = append(stmt.Steps, &statement.Create{Relation: table, OnCommit: onCommit[into.OnCommit]})
	if into.SkipData {
		return stmt, nil
	}
	return b.filled(stmt, table, func(need access.Need) (*statement.Query, error) { return rows.Store(table, need) })
}

// tableWithColumns is newTable for one that is made from a query.
func (b *binder) tableWithColumns(into *pg.IntoClause, columns []catalog.Column, ifNotExists bool) (*catalog.Table, error) {
	table, err := b.newTable(into, ifNotExists)
	if err != nil || table == nil {
		return nil, err
	} else if len(into.ColNames) > len(columns) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "too many column names were specified")
	}
	table.Columns = columns
	if err := cmp.Or(nameColumns(columns, into.ColNames), b.requireTypes(columns...)); err != nil {
		return nil, err
	}
	if err := b.layOut(table, b.Syntax().Clauses.PartitionBy, into.Options); err != nil {
		return nil, err
	}
	return table, b.giveID(&table.Header)
}

// nameColumns numbers the columns of a query, and names the first ones by aliases.
func nameColumns(columns []catalog.Column, aliases []*pg.Node) error {
	for i, alias := range parse.Words(aliases) {
		columns[i].Name = alias
	}
	return numberColumns(columns)
}

// filled ends a statement that creates a table with the step that fills it, to which it is entitled by creating it.
func (b *binder) filled(stmt *statement.Statement, table *catalog.Table, fill func(access.Need) (*statement.Query, error)) (*statement.Statement, error) {
	need, err := b.toCreateIn(table.Name.Schema)
	if err != nil {
		return nil, err
	}
	step, err := fill(need)
	stmt.Tag, stmt.Command, stmt.Count, stmt.Steps = "SELECT", stmt.Tag, statement.RowsWritten, append(stmt.Steps, step)
	return stmt, err
}
