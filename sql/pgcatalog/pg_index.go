package pgcatalog

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	listers["pg_catalog.pg_index"] = listIndexes
	listers["pg_catalog.pg_indexes"] = func(d *Database, add func(row)) {
		each(d, func(x *index) {
			add(row{"schemaname": str(x.Name.Schema), "tablename": str(x.table.Name.Name), "indexname": str(x.Name.Name), "indexdef": str(x.definition())})
		})
	}
}

// methodIDs are the OIDs of the access methods of indexes.
var methodIDs = map[string]int{"btree": btreeID, "hash": 405, "gist": 783, "gin": 2742, "spgist": 4000, "brin": 3580}

// index is a declared index, or stands for a key under the same OID, because tools find keys through pg_index.
type index struct {
	catalog.Index
	table                           *catalog.Table
	primary, deferrable, unenforced bool
}

func (d *Database) spelledIndex(stored *catalog.Index) *index {
	x, table := catalog.Copy(stored).(*catalog.Index), d.ByID(stored.Table).(*catalog.Table)
	for i, key := range x.Keys {
		x.Keys[i].Expression = d.SpellExpression(&table.Header, key.Expression, x.OfColumns)
	}
	x.Predicate = d.SpellExpression(&table.Header, x.Predicate, x.OfColumns)
	return newIndex(*x, table, false)
}

func newIndex(declared catalog.Index, table *catalog.Table, primary bool) *index {
	x := &index{Index: declared, table: table, primary: primary}
	for _, key := range x.parts() {
		column := catalog.Column{Name: "expr", Type: types.Text}
		for _, position := range positionsOf(table, []catalog.ColumnID{key.Column}) {
			column = catalog.Column{Name: table.Columns[position].Name, Type: table.Columns[position].Type}
		}
		x.Columns = append(x.Columns, column)
	}
	return x
}

// parts returns the keys, and then the included columns.
func (x *index) parts() []catalog.IndexKey {
	return slices.Concat(x.Keys, mapped(x.Included, func(id catalog.ColumnID) catalog.IndexKey { return catalog.IndexKey{Column: id} }))
}

func listIndexes(d *Database, add func(row)) {
	each(d, func(x *index) {
		numbers, expressions := make([]types.Value, len(x.Columns)), []string(nil)
		for i, key := range x.parts() {
			copy(numbers[i:], numbersOf(x.table, []catalog.ColumnID{key.Column}))
			if key.Expression != "" {
				expressions = append(expressions, key.Expression)
			}
		}
		options := mapped(x.Keys, func(key catalog.IndexKey) types.Value {
			return num(vector.Bit(key.Descending) | vector.Bit(key.NullsFirst)<<1)
		})
		none := fromZero(types.OID, make([]types.Value, len(x.Keys)))
		add(row{
			"indexrelid": num(x.ID), "indrelid": num(x.table.ID), "indnatts": num(len(numbers)), "indnkeyatts": num(len(x.Keys)),
			"indisunique": types.BoolValue(x.Unique), "indisprimary": types.BoolValue(x.primary), "indnullsnotdistinct": types.BoolValue(x.NullsEqual),
			"indimmediate": types.BoolValue(!x.deferrable), "indisvalid": yes, "indisready": yes, "indislive": yes,
			"indkey": fromZero(types.Int2, numbers), "indoption": fromZero(types.Int2, options), "indcollation": none, "indclass": classesOf(mapped(x.Columns[:len(x.Keys)], func(c catalog.Column) types.Type { return c.Type })),
			"indexprs": strOrNull(strings.Join(expressions, ", ")), "indpred": choose(x.Predicate == "", types.Null, str("("+x.Predicate+")")),
		})
	})
}

// written returns each part without its order.
func (x *index) written() []string {
	parts := mapped(x.Columns, func(c catalog.Column) string { return text.QuoteIdentifier(c.Name) })
	for i, key := range x.Keys {
		if key.Expression != "" {
			parts[i] = choose(plainCall.MatchString(key.Expression), key.Expression, "("+key.Expression+")")
		}
	}
	return parts
}

var plainCall = regexp.MustCompile(`^\w+\([^()]*\)$`)

func (x *index) definition() string {
	parts, keys := x.written(), len(x.Keys)
	for i, key := range x.Keys {
		parts[i] += choose(key.Descending, " DESC", "") + choose(key.NullsFirst == key.Descending, "", choose(key.NullsFirst, " NULLS FIRST", " NULLS LAST"))
	}
	return "CREATE " + choose(x.Unique, "UNIQUE ", "") + "INDEX " + text.QuoteIdentifier(x.Name.Name) + " ON " + qualified(x.table.Name) +
		" USING " + x.Method + " (" + strings.Join(parts[:keys], ", ") + ")" +
		choose(len(parts) > keys, " INCLUDE ("+strings.Join(parts[keys:], ", ")+")", "") +
		choose(x.NullsEqual, " NULLS NOT DISTINCT", "") + choose(x.Predicate == "", "", " WHERE "+x.Predicate)
}

// indexDefinition is pg_get_indexdef, which gives one column if its number is not 0.
func indexDefinition(_ *Database, x *index, args []types.Value) types.Value {
	switch {
	case len(args) == 0 || args[0].Int == 0:
		return str(x.definition())
	case args[0].Int < 0 || args[0].Int > int64(len(x.Columns)):
		return str("")
	}
	return str(x.written()[args[0].Int-1])
}
