package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Optimize is OPTIMIZE TABLE, or VACUUM. Without Tables it is for all of the database's.
type Optimize struct {
	Tag    string
	Tables []*catalog.Table
}

// Restore is RESTORE TABLE. The table may exist only in the past, so Names has each thing that its name could mean, in order.
type Restore struct {
	Names  []catalog.Name
	Moment string
}

func (*Optimize) statement() {}
func (*Restore) statement()  {}

// vacuum binds all that the grammar reads as VACUUM or ANALYZE. The latter has nothing to do, because every write gathers statistics.
func (b *binder) vacuum(n *pg.VacuumStmt) (Statement, error) {
	command := b.stmt.Clauses.Command
	if command == parse.Restore {
		return b.restore(n.Rels[0].GetVacuumRelation().Relation)
	}
	optimize := &Optimize{Tag: string(command)}
	for _, node := range n.Rels {
		target := node.GetVacuumRelation()
		relation, err := b.lookupRelation(target.Relation)
		if err != nil {
			return nil, unlocated(err)
		}
		for _, name := range words(target.VaCols) {
			if columnPosition(relation.Describe().Columns, name) < 0 {
				return nil, undefinedColumnOf(relation.Describe(), name)
			}
		}
		if table, isTable := relation.(*catalog.Table); isTable {
			optimize.Tables = append(optimize.Tables, table)
		} else if command == parse.Optimize {
			return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a table`, target.Relation.Relname)
		} else if n.IsVacuumcmd {
			b.notify(Warning, sqlerr.Warning, `skipping "%s" --- cannot vacuum non-tables or special system tables`, target.Relation.Relname)
		}
	}
	switch {
	case command == parse.Optimize:
		return optimize, nil
	case !n.IsVacuumcmd:
		return &Nothing{Tag: "ANALYZE"}, nil
	case len(n.Rels) > 0 && optimize.Tables == nil:
		return &Nothing{Tag: "VACUUM"}, nil
	}
	optimize.Tag = "VACUUM"
	return optimize, nil
}

func (b *binder) restore(rv *pg.RangeVar) (Statement, error) {
	name, err := b.relationName(rv)
	if err != nil {
		return nil, err
	}
	restore := &Restore{Names: []catalog.Name{name}, Moment: b.stmt.Clauses.Moment}
	if name.Schema == "" {
		restore.Names[0].Schema = catalog.TempSchema
		for _, schema := range b.searchPath() {
			restore.Names = append(restore.Names, catalog.Name{Schema: schema, Name: name.Name})
		}
	}
	return restore, nil
}
