package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// A materialized view is a table that only REFRESH writes to.

func (b *binder) createMaterialized(n *pg.CreateTableAsStmt) (Statement, error) {
	defer b.store()()
	stmt, err := b.tableFromQuery(n.Into, n.Query.GetSelectStmt(), n.IfNotExists)
	create, creates := stmt.(*CreateTable)
	if err != nil || !creates {
		return &Nothing{Tag: "CREATE MATERIALIZED VIEW"}, err
	}
	reads, temporary := b.pinRelations()
	if temporary || create.Table.Name.Schema == catalog.TempSchema {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "materialized views must not use temporary tables or views")
	} else if create.Table.Partitioning.Strategy != catalog.Unpartitioned {
		return nil, sqlerr.Unsupported("partitioning a materialized view")
	}
	tokens, _ := b.tokensAfter(n.Into.Rel.Location, pg.Token_AS)
	for _, ending := range [][]pg.Token{{pg.Token_WITH, pg.Token_DATA_P}, {pg.Token_WITH, pg.Token_NO, pg.Token_DATA_P}} {
		if end := len(tokens) - len(ending); end > 0 && slices.EqualFunc(tokens[end:], ending, func(a *pg.ScanToken, b pg.Token) bool { return a.Token == b }) {
			tokens = tokens[:end]
		}
	}
	query := b.storedText(tokens[0].Start, tokens[len(tokens)-1].End)
	if len(n.Into.ColNames) > 0 {
		query = withColumnNames(query, &create.Table.Header)
	}
	create.Tag = "CREATE MATERIALIZED VIEW"
	create.Table.Materialized = &catalog.Materialization{Query: query, Reads: reads, Populated: !n.Into.SkipData}
	return create, nil
}

// refresh replaces the rows in one commit. Readers never wait for it, so CONCURRENTLY asks for nothing more.
func (b *binder) refresh(n *pg.RefreshMatViewStmt) (Statement, error) {
	relation, err := b.lookupRelation(n.Relation)
	if err != nil {
		return nil, unlocated(err)
	}
	old, _ := relation.(*catalog.Table)
	switch {
	case old == nil || old.Materialized == nil:
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, `"%s" is not a materialized view`, n.Relation.Relname)
	case n.Concurrent && n.SkipData:
		return nil, sqlerr.New(sqlerr.SyntaxError, "CONCURRENTLY and WITH NO DATA options cannot be used together")
	}
	if err := b.requireNow(access.Maintain, old); err != nil {
		return nil, err
	}
	table := catalog.Copy(old).(*catalog.Table)
	table.Materialized.Populated = !n.SkipData
	alter := &Alter{Tag: "REFRESH MATERIALIZED VIEW", Relations: []catalog.Relation{table}}
	if n.SkipData {
		return &Steps{Tag: alter.Tag, First: alter, Next: func(Context) (Statement, error) { return &Truncate{Tables: []*catalog.Table{table}}, nil }}, nil
	}
	// The query is its owner's, and must see and do no more than the owner could, whoever refreshes.
	steps := &Steps{Tag: alter.Tag, First: &Nothing{}, Next: func(ctx Context) (Statement, error) {
		owner := newBinder(b.stmt, ctx)
		rel, err := owner.expandView(table.AsView())
		if err == nil {
			alter.Rewrite, err = owner.write(table, rel.node)
		}
		return alter, cmp.Or(err, owner.checkNeeds())
	}}
	if b.Actor != nil {
		steps.As = access.OfRelation(b.Actor.Catalog, old).Owner
	}
	return steps, nil
}

func (b *binder) checkPopulated(table *catalog.Table) error {
	if table.Materialized == nil || table.Materialized.Populated || b.neverRuns {
		return nil
	}
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `materialized view "%s" has not been populated`, table.Name.Name).
		WithHint("Use the REFRESH MATERIALIZED VIEW command.")
}
