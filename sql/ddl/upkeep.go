package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

// vacuum binds all that the grammar reads as VACUUM or ANALYZE. The latter has nothing to do, because every write gathers statistics.
func (b *binder) vacuum(n *pg.VacuumStmt) (*statement.Statement, error) {
	command := b.Syntax().Clauses.Command
	switch command {
	case parse.Restore:
		return b.restore(n.Rels[0].GetVacuumRelation().Relation)
	case parse.RestoreDatabase:
		return b.restoreDatabase(n.Rels[0].GetVacuumRelation().Relation)
	case parse.CreateWorkloadGroup, parse.AlterWorkloadGroup, parse.DropWorkloadGroup:
		return b.workloadGroup(n)
	}
	var tables []*catalog.Table
	for _, node := range n.Rels {
		target := node.GetVacuumRelation()
		relation, err := b.LookupRelation(target.Relation)
		if err != nil {
			return nil, sqlerr.Unlocated(err)
		}
		for _, name := range parse.Words(target.VaCols) {
			if relation.Describe().Find(name) < 0 {
				return nil, bind.UndefinedColumn(relation.Describe(), name)
			}
		}
		if table, isTable := relation.(*catalog.Table); isTable {
			tables = append(tables, table)
		} else if command == parse.Optimize {
			return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a table`, target.Relation.Relname)
		} else if n.IsVacuumcmd {
			b.Notify(bind.Warning, sqlerr.Warning, `skipping "%s" --- cannot vacuum non-tables or special system tables`, target.Relation.Relname)
		}
	}
	if command != parse.Optimize && !n.IsVacuumcmd {
		return statement.New("ANALYZE"), nil
	} else if len(n.Rels) == 0 {
		tables = b.allTables()
	}
	return b.compact(tables, command == parse.Optimize)
}

func (b *binder) allTables() (tables []*catalog.Table) {
	for _, schema := range b.Actor.Children(b.Actor.Database) {
		for _, relation := range b.Catalog.RelationsIn(schema.Name) {
			if table, isTable := relation.(*catalog.Table); isTable && table.Parent == nil {
				tables = append(tables, table)
			}
		}
	}
	return tables
}

// compact binds OPTIMIZE TABLE, which fails at a table that the user may not maintain, or VACUUM, which warns of it.
func (b *binder) compact(tables []*catalog.Table, optimize bool) (*statement.Statement, error) {
	stmt, step := standalone("VACUUM"), &statement.Compact{}
	if optimize {
		stmt.Tag = string(parse.Optimize)
	}
	for _, table := range tables {
		need := b.privilege(access.Maintain, b.objectOf(table))
		if b.Actor.Inherits(access.DatabaseOwner) {
			need = b.ownership(b.Actor.Object(b.Actor.Database))
		}
		if !optimize && b.Check(need) != nil {
			b.Notify(bind.Warning, sqlerr.Warning, `permission denied to vacuum "%s", skipping it`, table.Name.Name)
			continue
		}
		if err := b.require(need); err != nil {
			return nil, err
		}
		step.Tables, stmt.Steps = append(step.Tables, table), []statement.Step{step}
	}
	return stmt, nil
}
