package pgcatalog

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

//go:embed relations.txt
var declarations string

// row gives values by column name. A column that it leaves out is null, or zero if it is NOT NULL.
type row map[string]types.Value

// lister passes a relation's rows to add.
type lister func(d *Database, add func(row))

// listers has the relations that are not empty. Each file's init adds its own.
var listers = map[string]lister{}

// builtin is a relation of this package.
type builtin struct {
	catalog.Header
	isView bool
}

type builtinSet struct {
	all    []*builtin
	byName map[catalog.Name]*builtin
	byID   map[catalog.ID]*builtin
}

var builtins = sync.OnceValue(func() (set builtinSet) {
	set.byName, set.byID = map[catalog.Name]*builtin{}, map[catalog.ID]*builtin{}
	for line := range strings.Lines(declarations) {
		if !strings.HasPrefix(line, "#") {
			b := parseDeclaration(strings.Fields(line))
			set.all, set.byName[b.Name], set.byID[b.ID] = append(set.all, b), b, b
		}
	}
	return set
})

func parseDeclaration(fields []string) *builtin {
	b := &builtin{isView: fields[2] == "v"}
	b.Name.Schema, b.Name.Name, _ = strings.Cut(fields[0], ".")
	id, _ := strconv.Atoi(fields[1])
	b.ID = catalog.ID(id)
	for i, field := range fields[3:] {
		column := catalog.Column{ID: catalog.ColumnID(i + 1)}
		field, column.NotNull = strings.CutSuffix(field, "!")
		column.Name, field, _ = strings.Cut(field, ":")
		at := slices.IndexFunc(allTypes(), func(t types.Type) bool { return typeName(t) == field })
		column.Type = allTypes()[at]
		b.Columns = append(b.Columns, column)
	}
	return b
}

// catalogID returns the OID of one of pg_catalog's relations.
func catalogID(name string) catalog.ID {
	return builtins().byName[catalog.Name{Schema: catalogSchema, Name: name}].ID
}

func (b *builtin) in(d *Database) *catalog.Virtual {
	return &catalog.Virtual{Header: b.Header, Secret: b.isSecret(), Capture: func() { d.capture(b.Name.Name) }, Fill: func(rows *vector.Table, preselect catalog.Preselect) error {
		if b.isSecret() {
			return b.fillWithVerifiers(d, rows, preselect)
		}
		if list := listers[b.Name.String()]; list != nil {
			list(d.narrowedFor(b, preselect), func(r row) { b.appendRow(rows, r) })
		}
		return nil
	}}
}

// derive gives a relation the rows of another, less the columns that it lacks. Unless nil, adapt edits each row and says whether to keep it.
func derive(name, from string, adapt func(d *Database, r row) bool) {
	schema, own, _ := strings.Cut(name, ".")
	listers[name] = func(d *Database, add func(row)) {
		b := builtins().byName[catalog.Name{Schema: schema, Name: own}]
		listers[from](d, func(r row) {
			r = maps.Clone(r)
			if adapt == nil || adapt(d, r) {
				maps.DeleteFunc(r, func(column string, _ types.Value) bool { return b.Find(column) < 0 })
				add(r)
			}
		})
	}
}

func (b *builtin) appendRow(rows *vector.Table, r row) {
	used := 0
	for i, column := range b.Columns {
		value, given := r[column.Name]
		used += vector.Bit(given)
		if !given && !column.NotNull {
			value = types.Null
		}
		rows.Columns[i].AppendValue(value)
	}
	rows.Len++
	if used != len(r) {
		panic(fmt.Sprintf("pgcatalog: %s lacks a column of %v", b.Name, r))
	}
}

var yes, no = types.BoolValue(true), types.BoolValue(false)

func str[T ~string](s T) types.Value { return types.Value{Bytes: string(s)} }

// strOrNull is for text that is absent when it is empty.
func strOrNull(s string) types.Value { return types.Value{Null: s == "", Bytes: s} }

func num[T ~int | ~int16 | ~int32 | ~int64 | ~uint32](n T) types.Value {
	return types.Value{Int: int64(n)}
}

func choose[T any](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}

func mapped[A, B any](items []A, f func(A) B) []B {
	results := make([]B, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// listOrNull returns an array, or null in place of an empty one.
func listOrNull(element types.Type, values []types.Value) types.Value {
	return choose(len(values) == 0, types.Null, types.List(values).Value(element))
}

// fromZero returns an int2vector or an oidvector.
func fromZero(element types.Type, values []types.Value) types.Value {
	array := types.List(values)
	if len(values) > 0 {
		array.Dims[0].Lower = 0
	}
	return array.Value(element)
}
