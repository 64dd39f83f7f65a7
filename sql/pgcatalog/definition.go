package pgcatalog

import (
	"context"
	"regexp"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Definitions come back as the parser prints them, and not in PostgreSQL's layout.

func (d *Database) definitionOf(view *catalog.View) string { return " " + d.SpellView(view) + ";" }

func (d *Database) conditionOf(c *constraint) string {
	return "(" + d.SpellExpression(&c.table.Header, c.Condition, c.Columns) + ")"
}

var stringLiteral = regexp.MustCompile(`^'([^']|'')*'$`)

var nextValue = regexp.MustCompile(`^nextval\('([^']|'')*'(::regclass)?\)$`)

// defaultOf gives a bare string its type and a sequence its usual name, since tools parse PostgreSQL's 'north'::text and nextval('s'::regclass).
func (d *Database) defaultOf(relation catalog.Relation, column catalog.Column) string {
	if !hasDefault(column) {
		return ""
	}
	column.Default = d.SpellExpression(relation.Describe(), column.Default, column.Reads)
	switch {
	case stringLiteral.MatchString(column.Default):
		return column.Default + "::" + d.formatType(column.Type.Base())
	case nextValue.MatchString(column.Default) && len(column.Uses) == 1:
		return "nextval(" + text.QuoteLiteral(d.Name(types.KindRegClass, uint32(column.Uses[0]))) + "::regclass)"
	}
	return column.Default
}

func hasDefault(column catalog.Column) bool {
	return column.Default != "" && !column.Generated.IsIdentity()
}

// formatBareType is format_type with a null modifier.
func formatBareType(t types.Type) string {
	if isVector(t) || t.Array && t.Kind >= types.KindAny {
		return typeName(t)
	}
	return t.Base().String()
}

func quotedNames(relation *catalog.Header, positions []int) []string {
	return mapped(positions, func(position int) string { return text.QuoteIdentifier(relation.Columns[position].Name) })
}

func partitionKeyOf(table *catalog.Table) string {
	p := &table.Partitioning
	return choose(p.Strategy == catalog.ByList, "LIST", "RANGE") + " (" + strings.Join(quotedNames(&table.Header, p.Columns), ", ") + ")"
}

func (d *Database) boundOf(partition *catalog.Table) string {
	env := function.NewEnv(context.Background())
	env.Settings = *d.Settings.Values()
	p := &partition.Parent.Partitioning
	bound, keyTypes := p.Partition(partition.ID).Bound, partition.Parent.TypesOf(p.Columns)
	literal := func(column int, value types.Value, null string) string {
		if value.Null {
			return null
		}
		written := codec.FormatValue(env, keyTypes[column], value)
		return choose(keyTypes[column].Is(types.KindInt4) && value.Int >= 0, written, text.QuoteLiteral(written))
	}
	switch {
	case bound.Default:
		return "DEFAULT"
	case p.Strategy == catalog.ByRange:
		return "FOR VALUES FROM (" + literal(0, bound.From, "MINVALUE") + ") TO (" + literal(0, bound.To, "MAXVALUE") + ")"
	}
	keys := mapped(bound.Keys, func(key []types.Value) string {
		values := make([]string, len(key))
		for column, value := range key {
			values[column] = literal(column, value, "NULL")
		}
		return choose(len(key) == 1, values[0], "("+strings.Join(values, ", ")+")")
	})
	return "FOR VALUES IN (" + strings.Join(keys, ", ") + ")"
}
