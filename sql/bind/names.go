package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// builtinSchema holds every type, function and operator.
const builtinSchema = "pg_catalog"

// maxNameBytes is the longest that a name can be.
const maxNameBytes = 63

// splitName reads [[database.]schema.]name.
func (b *binder) splitName(path []string, at int32) (catalog.Name, error) {
	switch {
	case len(path) == 1:
		return catalog.Name{Name: path[0]}, nil
	case len(path) > 3:
		return catalog.Name{}, errorAt(at, sqlerr.SyntaxError, "improper qualified name (too many dotted names): %s", strings.Join(path, "."))
	case len(path) == 3 && (b.Env.Session == nil || path[0] != b.Env.Session.Database()):
		return catalog.Name{}, errorAt(at, sqlerr.FeatureNotSupported, "cross-database references are not implemented: %s", strings.Join(path, "."))
	}
	return catalog.Name{Schema: path[len(path)-2], Name: path[len(path)-1]}, nil
}

// builtinName reads the name of a type, function or operator. If it is in another
// schema it keeps its qualifier, and so matches nothing.
func (b *binder) builtinName(path []*pg.Node, at int32) (string, error) {
	name, err := b.splitName(words(path), at)
	switch {
	case err != nil || name.Schema == "" || name.Schema == builtinSchema:
		return name.Name, err
	case !b.Catalog.HasSchema(name.Schema):
		return "", undefinedSchema(name.Schema).At(at)
	}
	return name.String(), nil
}

func undefinedSchema(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidSchemaName, `schema "%s" does not exist`, name)
}

func (b *binder) relationName(rv *pg.RangeVar) (catalog.Name, error) {
	return b.splitName(relationPath(rv), rv.Location)
}

func relationPath(rv *pg.RangeVar) []string {
	return slices.DeleteFunc([]string{rv.Catalogname, rv.Schemaname, rv.Relname}, func(part string) bool { return part == "" })
}

func rangeVar(name catalog.Name) *pg.RangeVar {
	return &pg.RangeVar{Schemaname: name.Schema, Relname: name.Name, Location: nowhere}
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

func (b *binder) searchPath() []string {
	if b.SearchPath == nil {
		return nil
	}
	return b.SearchPath()
}

// findRelation searches the path for a name without a schema. It returns nil if there is no such relation.
func (b *binder) findRelation(name catalog.Name) catalog.Relation {
	return b.search(name, func(relation catalog.Relation) bool { return !isEnum(relation) })
}

// search is findRelation for whatever passes a test.
func (b *binder) search(name catalog.Name, test func(catalog.Relation) bool) catalog.Relation {
	implied := slices.DeleteFunc([]string{catalog.TempSchema, builtinSchema}, func(schema string) bool {
		return slices.Contains(b.searchPath(), schema)
	})
	schemas := append(implied, b.searchPath()...)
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

func (b *binder) lookupRelation(rv *pg.RangeVar) (catalog.Relation, error) {
	name, err := b.relationName(rv)
	if err != nil {
		return nil, err
	}
	relation := b.findRelation(name)
	if err := b.requireToName(name, relation); err != nil {
		return nil, sqlerr.From(err).At(rv.Location)
	} else if relation != nil {
		b.literals.watch(relation)
		return relation, nil
	} else if isPostgresRelation(name) {
		return nil, sqlerr.Unsupported("the system relation %s", name.Name).At(rv.Location)
	}
	return nil, errorAt(rv.Location, sqlerr.UndefinedTable, `relation "%s" does not exist`, written(name))
}

func (b *binder) lookupTable(rv *pg.RangeVar) (*catalog.Table, error) {
	table, err := b.lookupStored(rv)
	if err == nil && table.Materialized != nil {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a table`, rv.Relname)
	}
	return table, err
}

// lookupStored finds a table or a materialized view.
func (b *binder) lookupStored(rv *pg.RangeVar) (*catalog.Table, error) {
	relation, err := b.lookupRelation(rv)
	if err != nil {
		return nil, err
	}
	table, ok := relation.(*catalog.Table)
	if !ok {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a table`, rv.Relname)
	}
	return table, nil
}

func (b *binder) ownedTable(rv *pg.RangeVar) (*catalog.Table, error) {
	table, err := b.lookupTable(rv)
	if err != nil {
		return nil, err
	}
	return table, b.requireOwner(table)
}

// creationName says where a new relation goes, if the user may create one there.
func (b *binder) creationName(rv *pg.RangeVar) (catalog.Name, error) {
	name, err := b.creationPlace(rv)
	if err != nil {
		return name, err
	}
	return name, b.requireOnSchema(access.Create, name.Schema)
}

func (b *binder) creationPlace(rv *pg.RangeVar) (catalog.Name, error) {
	name, err := b.relationName(rv)
	switch temporary := rv.Relpersistence == "t"; {
	case err != nil || name.Schema == catalog.TempSchema:
		return name, err
	case name.Schema != "" && !b.Catalog.HasSchema(name.Schema):
		return name, undefinedSchema(name.Schema).At(rv.Location)
	case temporary && name.Schema != "":
		return name, errorAt(rv.Location, sqlerr.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema")
	case temporary:
		name.Schema = catalog.TempSchema
	case name.Schema == "" && len(b.searchPath()) == 0:
		return name, errorAt(rv.Location, sqlerr.InvalidSchemaName, "no schema has been selected to create in")
	case name.Schema == "":
		name.Schema = b.searchPath()[0]
	}
	return name, nil
}

// columnPosition returns where the named column is, or -1.
func columnPosition(columns []catalog.Column, name string) int {
	return slices.IndexFunc(columns, func(column catalog.Column) bool { return column.Name == name })
}

func columnWithID(columns []catalog.Column, id catalog.ColumnID) int {
	return slices.IndexFunc(columns, func(column catalog.Column) bool { return column.ID == id })
}

func undefinedColumnOf(table *catalog.Header, column string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, column, table.Name.Name)
}

func repeatedColumn(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, name)
}

func storedNames(columns []catalog.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}
