package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// builtinSchema holds every type, function and operator.
const builtinSchema = "pg_catalog"

// MaxNameBytes is the longest that a name can be.
const MaxNameBytes = 63

// SplitName reads [[database.]schema.]name.
func (b *Binder) SplitName(path []string, at int32) (catalog.Name, error) {
	switch {
	case len(path) == 1:
		return catalog.Name{Name: path[0]}, nil
	case len(path) > 3:
		return catalog.Name{}, sqlerr.At(at, sqlerr.SyntaxError, "improper qualified name (too many dotted names): %s", strings.Join(path, "."))
	case len(path) == 3 && (b.Env.Session == nil || path[0] != b.Env.Session.Database()):
		return catalog.Name{}, sqlerr.At(at, sqlerr.FeatureNotSupported, "cross-database references are not implemented: %s", strings.Join(path, "."))
	}
	if b.stored != nil || b.resolution != nil {
		return unpinned(b.Catalog, catalog.Name{Schema: path[len(path)-2], Name: path[len(path)-1]}), nil
	}
	return catalog.Name{Schema: path[len(path)-2], Name: path[len(path)-1]}, nil
}

// builtinName reads the name of a type, function or operator. If it is in another
// schema it keeps its qualifier, and so matches nothing.
func (b *Binder) builtinName(path []*pg.Node, at int32) (string, error) {
	name, err := b.SplitName(parse.Words(path), at)
	switch {
	case err != nil || name.Schema == "" || name.Schema == builtinSchema:
		return name.Name, err
	case !b.Catalog.HasSchema(name.Schema):
		return "", UndefinedSchema(name.Schema).At(at)
	}
	return name.String(), nil
}

// UndefinedSchema returns the error of naming one that does not exist.
func UndefinedSchema(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidSchemaName, `schema "%s" does not exist`, name)
}

// RelationName reads the name of a relation, which need not exist.
func (b *Binder) RelationName(rv *pg.RangeVar) (catalog.Name, error) {
	return b.SplitName(parse.RelationPath(rv), rv.Location)
}

// qualified returns a name as stored text has it.
func qualified(name catalog.Name) string { return quoteName(name.Schema) + "." + quoteName(name.Name) }

// written returns a name as messages show it: qualified only if it was.
func written(name catalog.Name) string {
	if name.Schema == "" {
		return name.Name
	}
	return name.String()
}

// Schemas returns those of the search path.
func (b *Binder) Schemas() []string {
	if b.SearchPath == nil {
		return nil
	}
	return b.SearchPath()
}

// FindRelation searches the path for a name without a schema. It returns nil if there is no such relation.
func (b *Binder) FindRelation(name catalog.Name) catalog.Relation {
	return b.Search(name, func(relation catalog.Relation) bool { return catalog.IsRelation(relation) })
}

// Search is findRelation for whatever passes a test.
func (b *Binder) Search(name catalog.Name, test func(catalog.Relation) bool) catalog.Relation {
	implied := slices.DeleteFunc([]string{catalog.TempSchema, builtinSchema}, func(schema string) bool {
		return slices.Contains(b.Schemas(), schema)
	})
	schemas := append(implied, b.Schemas()...)
	if name.Schema != "" {
		schemas = []string{name.Schema}
	}
	for _, name.Schema = range schemas {
		if relation := b.Catalog.Relation(name); relation != nil && test(relation) {
			return relation
		}
	}
	return nil
}

// LookupRelation finds a relation that must exist, and that the actor may name.
func (b *Binder) LookupRelation(rv *pg.RangeVar) (catalog.Relation, error) {
	name, err := b.RelationName(rv)
	if err != nil {
		return nil, err
	}
	relation := b.FindRelation(name)
	if err := b.CheckUsage(name, relation); err != nil {
		return nil, sqlerr.From(err).At(rv.Location)
	} else if relation != nil {
		b.literals.watch(relation)
		return relation, nil
	}
	return nil, sqlerr.At(rv.Location, sqlerr.UndefinedTable, `relation "%s" does not exist`, written(name))
}

// LookupTable finds a table.
func (b *Binder) LookupTable(rv *pg.RangeVar) (*catalog.Table, error) {
	table, err := b.LookupStored(rv)
	if err == nil && table.Materialized != nil {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a table`, rv.Relname)
	}
	return table, err
}

// LookupStored finds a table or a materialized view.
func (b *Binder) LookupStored(rv *pg.RangeVar) (*catalog.Table, error) {
	relation, err := b.LookupRelation(rv)
	if err != nil {
		return nil, err
	}
	table, ok := relation.(*catalog.Table)
	if !ok {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a table`, rv.Relname)
	}
	return table, nil
}

// UndefinedColumn returns the error of naming one that a relation lacks.
func UndefinedColumn(table *catalog.Header, column string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, column, table.Name.Name)
}

// RepeatedColumn returns the error of listing one twice.
func RepeatedColumn(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, name)
}
