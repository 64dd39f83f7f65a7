package random_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The order in which rows are written is undefined unless they are listed or sorted, and only then may they draw from a sequence.

func (c storedColumn) draws() bool { return c.identity != "" || strings.HasPrefix(c.name, "serial") }

func (h *history) anyWrite() step {
	t := pick(h.generator, h.ofKind("rp")...)
	switch roll := h.IntN(100); {
	case len(t.columns) == 0 || roll < 2:
		return stepOf("INSERT INTO %s DEFAULT VALUES%s", t.name, h.returning(t, ""))
	case roll < 4:
		return stepOf("TRUNCATE %s%s", t.name, h.sometimes(30, " RESTART IDENTITY"))
	case roll < 12:
		return h.copyIn(t)
	case roll < 14:
		return stepOf("COPY %s TO STDOUT CSV HEADER", pick(h.generator, append(h.ofKind("r"), &stored{name: "(TABLE " + t.name + ")"})...).name)
	case roll < 22:
		return h.writeInWith(t)
	default:
		return step{sql: h.writeTo(t, h.readable()) + h.returning(t, "t.")}
	}
}

// writeTo returns a write, without RETURNING, whose target is known as t.
func (h *history) writeTo(t *stored, sources []*stored) string {
	source := pick(h.generator, sources...)
	switch roll := h.IntN(100); {
	case roll < 50:
		return h.insertInto(t, source)
	case roll < 72:
		return h.update(t, source)
	case roll < 82:
		return h.deleteFrom(t, source)
	default:
		return h.merge(t, source)
	}
}

func (h *history) returning(t *stored, prefix string) string {
	c := h.columnIn(t)
	return h.sometimes(40, " RETURNING "+pick(h.generator, prefix+"*", prefix+"*", prefix+c.name, h.valueOf(c.sqlType, t.under(prefix))+" AS v",
		fmt.Sprintf("(SELECT count(*) FROM %s) AS before", t.name)))
}

// targets chooses the columns that a write fills, and returns the list that names them unless they are the first ones.
func (h *history) targets(t *stored) (columns []storedColumn, list string) {
	if h.chance(40) {
		return t.columns[:len(t.columns)-h.IntN(min(2, len(t.columns)))], ""
	}
	for _, i := range h.Perm(len(t.columns)) {
		if c := t.columns[i]; columns == nil || !c.generated && !c.draws() && h.chance(80) || h.chance(10) {
			columns = append(columns, c)
		}
	}
	return columns, " (" + namesOf(columns) + ")"
}

func (h *history) cell(c storedColumn, visible []storedColumn) string {
	switch {
	case (c.generated || c.identity == "a") && h.chance(95), h.chance(8):
		return "DEFAULT"
	case h.chance(70) && visible == nil, h.chance(20):
		return h.literalOf(c.sqlType)
	}
	return h.valueOf(c.sqlType, visible)
}

func (h *history) insertInto(t, source *stored) string {
	columns, list := h.targets(t)
	var rows []string
	for range 1 + h.IntN(4) {
		rows = append(rows, "("+listOf(columns, func(c storedColumn) string { return h.cell(c, nil) })+")")
	}
	from := "VALUES " + strings.Join(rows, ", ")
	if h.chance(25) {
		values := listOf(columns, func(c storedColumn) string { return h.valueOf(c.sqlType, source.under("s.")) })
		from = fmt.Sprintf(`SELECT %s FROM %s s WHERE %s ORDER BY s::text COLLATE "C" LIMIT 4`, values, source.name, h.predicateOn(source, "s."))
	}
	overriding := h.sometimes(10, pick(h.generator, " OVERRIDING SYSTEM VALUE", " OVERRIDING USER VALUE"))
	return fmt.Sprintf("INSERT INTO %s AS t%s%s %s%s", t.name, list, overriding, from, h.onConflict(t))
}

func (h *history) onConflict(t *stored) string {
	if !t.keyed || h.chance(20) {
		return h.sometimes(5, " ON CONFLICT DO NOTHING")
	}
	key := "(id)"
	if _, column, isPartitioned := strings.Cut(t.partitionKey, "("); isPartitioned {
		key = "(id, " + column
	}
	// To change the key, or a row's partition, would make the order of the rows matter.
	// If only generated columns are set, PostgreSQL misreads the WHERE.
	rest := &stored{columns: slices.DeleteFunc(slices.Clone(t.columns), func(c storedColumn) bool { return c.name == "id" || c.name == "k" || c.generated })}
	if len(rest.columns) == 0 || h.chance(35) {
		return " ON CONFLICT " + h.sometimes(60, key) + " DO NOTHING"
	}
	visible := slices.Concat(t.under("t."), t.under("excluded."))
	return " ON CONFLICT " + key + " DO UPDATE SET " + h.assignments(rest, visible) + h.sometimes(30, " WHERE "+h.predicateOver(visible))
}

func (h *history) assignments(t *stored, visible []storedColumn) string {
	var columns []storedColumn
	for _, i := range h.Perm(len(t.columns))[:min(len(t.columns), 1+h.IntN(2))] {
		columns = append(columns, t.columns[i])
	}
	value := func(c storedColumn) string {
		if c.draws() {
			return h.valueOf(c.sqlType, visible)
		}
		return h.cell(c, visible)
	}
	switch c := columns[0]; {
	case c.sqlType == "integer[]" && h.chance(40):
		return fmt.Sprintf("%s[%d] = %s", c.name, 1+h.IntN(3), h.valueOf("integer", visible))
	case c.sqlType == "jsonb" && h.chance(40):
		return c.name + "['c'] = " + h.valueOf("jsonb", visible)
	case h.chance(10):
		return fmt.Sprintf("(%s) = ROW(%s)", namesOf(columns), listOf(columns, value))
	}
	return listOf(columns, func(c storedColumn) string { return c.name + " = " + value(c) })
}

// joined returns a relation known as s, and a condition under which at most one of its rows matches each of t's if it is to be distinct.
func (h *history) joined(t, source *stored, distinct bool) (item, condition string, columns []storedColumn) {
	c := h.columnIn(t)
	match, found := h.namesake(source, c)
	if !found || h.chance(30) {
		source, match = &stored{columns: []storedColumn{{name: "x", sqlType: c.sqlType}, {name: "y", sqlType: h.anyType()}}}, storedColumn{name: "x"}
		row := func() string {
			return "(" + listOf(source.columns, func(c storedColumn) string { return h.constantOf(c.sqlType) }) + ")"
		}
		source.name = fmt.Sprintf("(SELECT * FROM (VALUES %s, %s, %s) v(x, y))", row(), row(), row())
	} else {
		source = &stored{name: fmt.Sprintf(`(SELECT * FROM %s u ORDER BY u::text COLLATE "C" LIMIT 6)`, source.name), columns: source.columns}
		if !distinct && h.chance(50) {
			source.name = strings.Fields(source.name)[3]
		}
	}
	item = source.name + " s"
	if distinct {
		// Values that differ in their own type may be equal in the one that they are compared in.
		key := match.name + h.castFor(c)
		item = fmt.Sprintf(`(SELECT DISTINCT ON (%s) * FROM %s d ORDER BY %[1]s, d::text COLLATE "C") s`, key, source.name)
	}
	return item, fmt.Sprintf("t.%s = s.%s", c.name, match.name), source.under("s.")
}

func (h *history) castFor(c storedColumn) string {
	if familyOf(c.sqlType) == familyOf("text") {
		return "::bpchar"
	}
	return ""
}

// filterOn returns a condition on the target, which may read another relation.
func (h *history) filterOn(t, source *stored) string {
	item, condition, columns := h.joined(t, source, false)
	return pick(h.generator, h.predicateOn(t, "t."), h.predicateOn(t, "t."), h.predicateOn(t, "t."),
		fmt.Sprintf("%sEXISTS (SELECT FROM %s WHERE %s)", h.sometimes(40, "NOT "), item, condition),
		fmt.Sprintf("(SELECT count(*) FROM %s WHERE %s AND %s) = 1", item, condition, h.predicateOver(columns)))
}

func (h *history) update(t, source *stored) string {
	// Only UPDATE gets this form, because in several arms of a MERGE it can crash PostgreSQL 17.10.
	if columns := t.columns[h.IntN(len(t.columns)):]; h.chance(10) {
		columns = columns[:min(2, len(columns))]
		values := listOf(columns, func(c storedColumn) string { return h.valueOf(c.sqlType, t.under("t.")) })
		return fmt.Sprintf("UPDATE %s t SET (%s) = (SELECT %s WHERE %s)", t.name, namesOf(columns), values, h.predicateOn(t, "t."))
	}
	if h.chance(30) {
		item, condition, columns := h.joined(t, source, true)
		return fmt.Sprintf("UPDATE %s t SET %s FROM %s WHERE %s", t.name, h.assignments(t, append(columns, t.under("t.")...)), item, condition)
	}
	return fmt.Sprintf("UPDATE %s%s t SET %s%s", h.sometimes(3, "ONLY "), t.name, h.assignments(t, t.under("t.")), h.sometimes(85, " WHERE "+h.filterOn(t, source)))
}

func (h *history) deleteFrom(t, source *stored) string {
	if h.chance(30) {
		item, condition, _ := h.joined(t, source, false)
		return fmt.Sprintf("DELETE FROM %s t USING %s WHERE %s", t.name, item, condition)
	}
	return fmt.Sprintf("DELETE FROM %s%s t WHERE %s", h.sometimes(3, "ONLY "), t.name, h.filterOn(t, source))
}

func (h *history) merge(t, source *stored) string {
	item, condition, fromSource := h.joined(t, source, h.chance(70))
	merge := fmt.Sprintf("MERGE INTO %s t USING %s ON %s%s", t.name, item, condition, h.sometimes(20, " AND "+h.predicateOn(t, "t.")))
	arms := map[string][]storedColumn{"MATCHED": slices.Concat(fromSource, t.under("t.")), "NOT MATCHED": fromSource, "NOT MATCHED BY SOURCE": t.under("t.")}
	open := []string{"MATCHED", "NOT MATCHED", "NOT MATCHED BY SOURCE"}
	for range 1 + h.IntN(3) {
		when := pick(h.generator, open...)
		visible := arms[when]
		action := pick(h.generator, "DELETE", "DO NOTHING", "UPDATE SET "+h.assignments(t, visible), "UPDATE SET "+h.assignments(t, visible))
		if when == "NOT MATCHED" {
			action = "INSERT OVERRIDING SYSTEM VALUE VALUES (" + listOf(t.columns, func(c storedColumn) string {
				if c.draws() {
					return h.valueOf(c.sqlType, visible)
				}
				return h.cell(c, visible)
			}) + ")"
		}
		guard := h.sometimes(50, " AND "+h.predicateOver(visible))
		if guard == "" {
			open = slices.DeleteFunc(open, func(other string) bool { return other == when })
		}
		merge += " WHEN " + when + guard + " THEN " + action
	}
	return merge
}

func (h *history) copyIn(t *stored) step {
	columns, list := h.targets(t)
	if list == "" {
		columns = slices.DeleteFunc(slices.Clone(t.columns), func(c storedColumn) bool { return c.generated })
	}
	s := stepOf("COPY %s%s FROM STDIN CSV", t.name, list)
	for range 1 + h.IntN(5) {
		var fields []string
		for _, c := range columns {
			fields = append(fields, h.sometimes(93, `"`+strings.ReplaceAll(h.textOf(c.sqlType), `"`, `""`)+`"`))
		}
		s.input += strings.Join(fields, ",") + "\n"
	}
	return s
}

// writeInWith has the rows that one write returns read by a query, or by a write to another table.
func (h *history) writeInWith(t *stored) step {
	root := func(r *stored) string { return cmp.Or(r.parent, r.name) }
	with := "WITH w AS (" + h.writeTo(t, h.readable()) + " RETURNING t.*) "
	others := h.where(func(r *stored) bool {
		return strings.Contains("rp", r.kind) && root(r) != root(t) && len(r.columns) > 0
	})
	if len(others) == 0 || h.chance(40) {
		return stepOf("%sSELECT w.*, (SELECT count(*) FROM %s) FROM w", with, t.name)
	}
	other := pick(h.generator, others...)
	return step{sql: with + h.writeTo(other, []*stored{{name: "w", columns: t.columns}}) + h.returning(other, "t.")}
}
