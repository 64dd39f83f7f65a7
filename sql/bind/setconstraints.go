package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

func (b *Binder) setConstraints(n *pg.ConstraintsSetStmt) (*statement.Statement, error) {
	step := &statement.SetConstraints{Deferred: n.Deferred, All: len(n.Constraints) == 0}
	for _, node := range n.Constraints {
		name, err := b.RelationName(node.GetRangeVar())
		if err != nil {
			return nil, err
		}
		keys, err := b.constraintsNamed(name)
		if err != nil {
			return nil, err
		} else if n.Deferred && slices.ContainsFunc(keys, func(key catalog.Key) bool { return !key.Deferrable }) {
			return nil, sqlerr.New(sqlerr.WrongObjectType, `constraint "%s" is not deferrable`, name.Name)
		}
		step.Keys = append(step.Keys, keys...)
	}
	return statement.New("SET CONSTRAINTS", step), nil
}

// constraintsNamed returns all that have a name in the first schema that has any.
func (b *Binder) constraintsNamed(name catalog.Name) (found []catalog.Key, _ error) {
	schemas := []string{name.Schema}
	if name.Schema == "" {
		schemas = append([]string{catalog.TempSchema}, b.Schemas()...)
	} else if !b.Catalog.HasSchema(name.Schema) {
		return nil, UndefinedSchema(name.Schema)
	}
	for _, schema := range schemas {
		for _, relation := range b.Catalog.RelationsIn(schema) {
			table, isTable := relation.(*catalog.Table)
			if !isTable || table.FindConstraint(name.Name) < 0 {
				continue
			}
			for table.Inherits(name.Name) {
				table = table.Parent
			}
			found = append(found, catalog.Key{Table: table.ID, Constraint: table.Constraints[table.FindConstraint(name.Name)]})
		}
		if found != nil {
			return found, b.CheckUsage(name, nil)
		}
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, `constraint "%s" does not exist`, name.Name)
}
