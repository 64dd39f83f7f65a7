package pgcatalog

import (
	"regexp"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/text"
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
