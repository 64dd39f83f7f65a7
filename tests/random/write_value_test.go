package random_test

import (
	"fmt"
	"slices"
	"strings"
)

// valueFamily is types that assign to each other. In its forms, @ is a value of the family.
type valueFamily struct{ types, texts, forms []string }

var valueFamilies = []valueFamily{
	{
		[]string{"integer", "bigint", "smallint", "numeric(4,1)", "numeric", "tally"},
		strings.Fields("0 1 2 3 4 5 6 7 8 9 11 14 17 -1 25 999"),
		[]string{"@ + 1", "@ * 2", "@ - @", "-(@)", "coalesce(@, 0)", "greatest(@, @)", "@ + 0.25", "nullif(@, 3)"},
	},
	{
		[]string{"text", "character varying(4)", "character(2)", "tag"},
		[]string{"a", "b", "c", "1", "2", "ab", "B", "", "a ", "é", "x,y"},
		[]string{"@ || 'z'", "upper(@)", "left(@, 1)", "coalesce(@, 'n')"},
	},
	{
		[]string{"date", "timestamp without time zone"},
		[]string{"2025-01-01", "2025-01-31", "2025-02-01", "2025-03-15 10:30", "2024-12-31"},
		[]string{"@ + interval '20 days'", "least(@, @)"},
	},
	{[]string{"boolean"}, []string{"t", "f"}, []string{"NOT (@)", "(@) AND (@)"}},
	{[]string{"mood"}, []string{"1", "2", "3"}, []string{"greatest(@, @)"}},
	{[]string{"integer[]", "shortlist"}, []string{"{}", "{1}", "{1,2}", "{3,NULL}"}, []string{"@ || 4", "(@)[1:1]"}},
	{[]string{"jsonb"}, []string{`{}`, `{"a": 1}`, `{"a": {"b": 2}}`}, []string{`@ || '{"c": 3}'`, "@ - 'a'"}},
	{[]string{"pair"}, []string{"(1,a)", "(1,)", "(,)", `(2,"x,y")`, "(3,b)"}, []string{"greatest(@, @)", "ROW((@).n + 1, (@).s)::pair", `jsonb_populate_record(@, '{"s": "j"}')`}},
	{[]string{"pair[]"}, []string{"{}", `{"(1,a)"}`, `{"(2,)",NULL}`}, []string{"@ || '(4,d)'::pair", "(@)[1:1]"}},
}

// createHistoryTypes makes those of the families that are not built in.
const createHistoryTypes = `CREATE TYPE mood AS ENUM ('1', '2', '3'); CREATE DOMAIN tally AS integer DEFAULT 5 CHECK (VALUE <> 26);
	CREATE DOMAIN tag AS varchar(4) CHECK (VALUE <> 'cz'); CREATE DOMAIN shortlist AS integer[] CHECK (cardinality(VALUE) < 4);
	CREATE TYPE pair AS (n tally, s text)`

// changeType alters a domain that no array or composite holds, since PostgreSQL could not verify those.
func (h *history) changeType() step {
	return pick(h.generator,
		stepOf("ALTER DOMAIN tag ADD CONSTRAINT rare CHECK (VALUE <> '%s')%s", h.textOf("tag"), h.sometimes(30, " NOT VALID")),
		stepOf("ALTER DOMAIN tag %s CONSTRAINT rare", pick(h.generator, "DROP", "VALIDATE")),
		stepOf("ALTER DOMAIN %s %s NOT NULL", pick(h.generator, "tag", "shortlist"), pick(h.generator, "SET", "DROP", "DROP")),
		stepOf("ALTER DOMAIN tally SET DEFAULT %s", h.literalOf("tally")))
}

func familyOf(sqlType string) *valueFamily {
	for i, family := range valueFamilies {
		if slices.Contains(family.types, sqlType) {
			return &valueFamilies[i]
		}
	}
	return &valueFamilies[1]
}

func (h *history) anyType() string {
	return pick(h.generator, valueFamilies[pick(h.generator, 0, 0, 0, 0, 0, 1, 1, 1, 2, 3, 4, 5, 6, 7, 7, 8)].types...)
}

func (h *history) textOf(sqlType string) string { return pick(h.generator, familyOf(sqlType).texts...) }

func (h *history) literalOf(sqlType string) string {
	if h.chance(7) {
		return "NULL"
	}
	return "'" + h.textOf(sqlType) + "'"
}

func (h *history) constantOf(sqlType string) string { return "'" + h.textOf(sqlType) + "'::" + sqlType }

// columnIn returns a column that does not exist if the relation has none.
func (h *history) columnIn(r *stored) storedColumn {
	if len(r.columns) == 0 {
		return storedColumn{name: "absent", sqlType: "text"}
	}
	return pick(h.generator, r.columns...)
}

// under returns a relation's columns as they are named behind a prefix, such as "t.".
func (r *stored) under(prefix string) []storedColumn {
	columns := slices.Clone(r.columns)
	for i := range columns {
		columns[i].name = prefix + columns[i].name
	}
	return columns
}

// valueOf returns an expression that can be assigned to a type, and that cannot itself fail.
func (h *history) valueOf(sqlType string, visible []storedColumn) string {
	family := familyOf(sqlType)
	alike := slices.DeleteFunc(slices.Clone(visible), func(c storedColumn) bool { return familyOf(c.sqlType) != family })
	form := "@"
	if h.chance(50) {
		form = pick(h.generator, family.forms...)
	}
	for strings.Contains(form, "@") {
		operand := h.constantOf(sqlType)
		if len(alike) > 0 && h.chance(80) {
			operand = pick(h.generator, alike...).name
		}
		form = strings.Replace(form, "@", operand, 1)
	}
	return form
}

func (h *history) predicateOver(visible []storedColumn) string {
	if len(visible) == 0 {
		return "true"
	}
	c := pick(h.generator, visible...)
	switch h.IntN(8) {
	case 0:
		return c.name + pick(h.generator, " IS NULL", " IS NOT NULL")
	case 1:
		return fmt.Sprintf("%s IN (%s, %s)", c.name, h.literalOf(c.sqlType), h.literalOf(c.sqlType))
	case 2:
		return "(" + h.predicateOver(visible) + pick(h.generator, " AND ", " OR ") + h.predicateOver(visible) + ")"
	case 3:
		return fmt.Sprintf("%s %s %s", c.name, pick(h.generator, "=", "<=", "<>"), pick(h.generator, slices.DeleteFunc(slices.Clone(visible),
			func(other storedColumn) bool { return familyOf(other.sqlType) != familyOf(c.sqlType) })...).name)
	default:
		return fmt.Sprintf("%s %s %s", c.name, pick(h.generator, "=", "<", ">=", "<>", "<>"), h.constantOf(c.sqlType))
	}
}

func (h *history) predicateOn(r *stored, prefix string) string {
	return h.predicateOver(r.under(prefix))
}

// namesake returns a column of r that can be compared with c.
func (h *history) namesake(r *stored, c storedColumn) (storedColumn, bool) {
	alike := slices.DeleteFunc(slices.Clone(r.columns), func(other storedColumn) bool { return familyOf(other.sqlType) != familyOf(c.sqlType) })
	if len(alike) == 0 {
		return c, false
	}
	return pick(h.generator, alike...), true
}

// listOf writes each column somehow, with commas between them.
func listOf(columns []storedColumn, write func(storedColumn) string) string {
	items := make([]string, len(columns))
	for i, c := range columns {
		items[i] = write(c)
	}
	return strings.Join(items, ", ")
}

func namesOf(columns []storedColumn) string {
	return listOf(columns, func(c storedColumn) string { return c.name })
}

// sometimes returns the text with the given chance, and otherwise nothing.
func (h *history) sometimes(percent int, text string) string {
	if h.chance(percent) {
		return text
	}
	return ""
}
