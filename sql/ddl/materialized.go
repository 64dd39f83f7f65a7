package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

// A materialized view is a table that only REFRESH writes to.

func (b *binder) createMaterialized(n *pg.CreateTableAsStmt) (*statement.Statement, error) {
	stmt := statement.New("CREATE MATERIALIZED VIEW")
	query, err := b.ResolveQuery(n.Query)
	if err != nil {
		return nil, err
	}
	table, err := b.tableWithColumns(n.Into, query.Columns, n.IfNotExists)
	switch {
	case err != nil || table == nil:
		return stmt, err
	case query.Temporary || table.Name.Schema == catalog.TempSchema:
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "materialized views must not use temporary tables or views")
	case table.Partitioning.Strategy != catalog.Unpartitioned:
		return nil, sqlerr.Unsupported("partitioning a materialized view")
	}
	table.Materialized = &catalog.Materialization{Query: query.Text, Reads: query.Reads, Populated: !n.Into.SkipData}
	stmt.Steps = append(stmt.Steps, create(table))
	if n.Into.SkipData {
		return stmt, nil
	}
	return b.filled(stmt, table, func(need access.Need) (*statement.Query, error) { return b.Refresh(table, b.Actor.ID, need) })
}

// refresh replaces the rows in one commit. Readers never wait for it, so CONCURRENTLY asks for nothing more.
func (b *binder) refresh(n *pg.RefreshMatViewStmt) (*statement.Statement, error) {
	relation, err := b.LookupRelation(n.Relation)
	if err != nil {
		return nil, sqlerr.Unlocated(err)
	}
	old, _ := relation.(*catalog.Table)
	switch {
	case old == nil || old.Materialized == nil:
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, `"%s" is not a materialized view`, n.Relation.Relname)
	case n.Concurrent && n.SkipData:
		return nil, sqlerr.New(sqlerr.SyntaxError, "CONCURRENTLY and WITH NO DATA options cannot be used together")
	}
	object := b.objectOf(old)
	maintains, err := b.Require(b.privilege(access.Maintain, object))
	if err != nil {
		return nil, err
	}
	table := catalog.Copy(old).(*catalog.Table)
	table.Materialized.Populated = !n.SkipData
	stmt := statement.New("REFRESH MATERIALIZED VIEW", &statement.Truncate{Table: table.ID}, replace(table))
	if n.SkipData {
		return stmt, nil
	}
	fill, err := b.Refresh(table, object.Owner, maintains)
	stmt.Steps = append(stmt.Steps, fill, &statement.ClaimRows{Table: table.ID})
	return stmt, err
}
