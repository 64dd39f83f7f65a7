package random_test

import (
	"fmt"
	"slices"
	"strings"
)

// attribute is a column, or a field of a row.
type attribute struct {
	// name is empty where the generator does not know it.
	name string
	// class is one of plainClasses, "row", or "other" for what is only passed along.
	class  string
	fields []attribute
	// rowType names the relation whose row it is.
	rowType string
	// opaque marks an anonymous row whose fields PostgreSQL cannot trace.
	opaque bool
	// unordered marks an "other" that cannot be compared.
	unordered bool
}

func (a attribute) isOrdered() bool {
	return a.class != "json" && !a.unordered && allOrdered(a.fields)
}

func allOrdered(attributes []attribute) bool {
	return !slices.ContainsFunc(attributes, func(a attribute) bool { return !a.isOrdered() })
}

// computed returns a as it is after passing through anything but a column of a subquery.
func (a attribute) computed() attribute {
	a.name, a.opaque = "", a.rowType == ""
	return a
}

// term is an expression, and what it gives.
type term struct {
	*piece
	attribute
}

func (g *namer) anyTerm(in sight) term {
	switch columns := g.columnTerms(in); {
	case len(columns) > 0 && g.chance(30):
		return pick(g.generator, columns...)
	case g.chance(35):
		return g.rowTerm(in)
	}
	class := pick(g.generator, plainClasses...)
	return term{g.ofClass(class, in), attribute{class: class}}
}

// columnTerms returns the columns in sight, each spelled in one of the ways that find it.
func (g *namer) columnTerms(in sight) (terms []term) {
	uses := map[string]int{}
	for _, item := range in.items {
		for _, a := range item.columns {
			uses[a.name]++
		}
	}
	for _, item := range in.items {
		for _, a := range namedOnce(item.columns) {
			text := item.name + "." + a.name
			switch spelling := g.IntN(10); {
			case spelling < 3 && uses[a.name] == 1 && !item.merged, item.name == "" && uses[a.name] == 1:
				text = a.name
			case item.name == "":
				continue
			case spelling == 3 && item.isRowByName():
				text = fmt.Sprintf(pick(g.generator, "(%s).%s", "(%s.*).%s", `"%[2]s"(%[1]s)`), item.name, a.name)
			}
			terms = append(terms, term{sql(text), a})
		}
		if item.name != "" && item.whole.class != "row" && uses[item.name] == 0 {
			terms = append(terms, term{sql(item.name), item.whole})
		}
	}
	return terms
}

func namedOnce(attributes []attribute) (unique []attribute) {
	for i, a := range attributes {
		if others := slices.Concat(attributes[:i], attributes[i+1:]); a.name != "" && !slices.ContainsFunc(others, func(b attribute) bool { return b.name == a.name }) {
			unique = append(unique, a)
		}
	}
	return unique
}

// fieldTerms returns the fields that can be selected from a row, and a call that is written as one.
func (g *namer) fieldTerms(row term) (terms []term) {
	if row.opaque {
		return nil
	}
	for _, a := range namedOnce(row.fields) {
		terms = append(terms, term{sql("(?)."+a.name, row.piece), a.computed()})
	}
	return append(terms, term{sql("(?).to_jsonb", row.piece), attribute{class: "jsonb"}})
}

func (g *namer) rowTerm(in sight) term {
	rows := slices.DeleteFunc(g.columnTerms(in), func(t term) bool { return t.class != "row" })
	for _, item := range in.items {
		if item.isRowByName() {
			whole := item.whole
			if !slices.EqualFunc(whole.fields, item.columns, func(a, b attribute) bool { return a.name == b.name }) {
				rows = append(rows, term{sql("coalesce(" + item.name + ")"), whole})
				whole.opaque = true // which names its fields have depends on where it stands
			}
			rows = append(rows, term{sql(item.name), whole}, term{sql("(" + item.name + ")"), whole})
		}
	}
	switch {
	case len(rows) > 0 && (in.depth <= 0 || g.chance(65)):
		return pick(g.generator, rows...)
	case in.depth > 0 && g.chance(40):
		return g.derivedRow(in.deeper())
	}
	items, fields := g.termList(in.deeper())
	for i := range fields {
		fields[i] = fields[i].computed()
		fields[i].name = fmt.Sprint("f", i+1)
	}
	return term{sql("ROW(?)", items), attribute{class: "row", fields: fields}}
}

// derivedRow returns a row that is neither a reference nor a constructor.
func (g *namer) derivedRow(in sight) term {
	row := g.rowTerm(in)
	switch g.IntN(7) {
	case 0:
		return term{g.fill(pick(g.generator, "ROW(<int>, <text>, <int>)::pet", "NULL::pet", "jsonb_populate_record(NULL::pet, <object>)",
			"jsonb_populate_record((<int>, <text>, 1)::pet, <object>)"), in), relationRow("pet")}
	case 1:
		item := g.fromItem(in.deeper(), in.deeper())
		inner := in.with(item.items...)
		row = g.rowTerm(inner)
		if row.isOrdered() {
			return term{sql("(SELECT ? FROM ? WHERE ? ORDER BY 1 LIMIT 1)", row.piece, item.piece, g.ofClass("boolean", inner)), row.computed()}
		}
		return g.rowTerm(in)
	case 2:
		return term{sql("CASE WHEN ? THEN ? END", g.ofClass("boolean", in), row.piece), row.computed()}
	}
	return term{sql(pick(g.generator, "coalesce(NULL, ?)", "(ARRAY[?])[1]", "(SELECT ?)"), row.piece), row.computed()}
}

// starTerm returns a star that can stand in a list, and its columns.
func (g *namer) starTerm(in sight) (*piece, []attribute) {
	if named := slices.DeleteFunc(slices.Clone(in.items), func(item rangeItem) bool { return item.name == "" }); len(named) > 0 && g.chance(70) {
		item := pick(g.generator, named...)
		if item.isRowByName() && g.chance(30) {
			return sql("(" + item.name + ").*"), slices.Clone(item.columns)
		}
		return sql(item.name + ".*"), slices.Clone(item.columns)
	}
	row := g.rowTerm(in)
	if row.opaque {
		return row.piece, []attribute{row.computed()}
	}
	fields := slices.Clone(row.fields)
	for i := range fields {
		fields[i].opaque = fields[i].rowType == ""
	}
	return sql("(?).*", row.piece), fields
}

// termList returns the items of ROW() or of a row of VALUES.
func (g *namer) termList(in sight) (*piece, []attribute) {
	var parts []*piece
	var attributes []attribute
	for range 1 + g.IntN(2) {
		if in.depth >= 0 && g.chance(35) {
			star, columns := g.starTerm(in)
			parts, attributes = append(parts, star), append(attributes, columns...)
		} else if in.depth >= 0 {
			t := g.anyTerm(in)
			parts, attributes = append(parts, t.piece), append(attributes, t.attribute)
		} else {
			class := pick(g.generator, "int", "text")
			parts, attributes = append(parts, g.ofClass(class, in)), append(attributes, attribute{class: class})
		}
	}
	return list(parts...).or(parts...), attributes
}

// rowPredicate compares rows of one type.
func (g *namer) rowPredicate(in sight) *piece {
	row := g.rowTerm(in)
	if !row.isOrdered() {
		return sql("(? IS NOT NULL)", row.piece)
	}
	other := row.piece
	for _, item := range in.items {
		if item.name != "" && row.rowType != "" && item.whole.rowType == row.rowType && g.chance(70) {
			other = sql(item.name + pick(g.generator, "", ".*"))
		}
	}
	operator := pick(g.generator, "=", "<>", "<", ">=")
	if row.rowType != "" && g.chance(50) {
		test := pick(g.generator, "IN (%s)", "NOT IN (%s)", operator+" ALL (%s)", operator+" ANY (ARRAY(%s))", operator+" (%s ORDER BY 1 LIMIT 1)")
		return sql("(coalesce(?) "+fmt.Sprintf(test, "SELECT r FROM "+row.rowType+" r WHERE ?")+")", row.piece, g.ofClass("boolean", in.with(relationItem(row.rowType, "r"))))
	}
	tests := []string{"(? " + operator + " ?)", "(? IS DISTINCT FROM ?)", "(? IS NOT DISTINCT FROM ?)", "(? IN (?, NULL))", "(? = ANY (ARRAY[?]))",
		"(ARRAY[?] <@ ARRAY[?])", "(nullif(?, ?) IS NULL)", "(greatest(?, ?) IS NULL)", "CASE ? WHEN ? THEN true END"}
	return sql(pick(g.generator, tests...), row.piece, other)
}

// aggregateTerm returns an aggregate, or a window function, of one of the query's own items.
func (g *namer) aggregateTerm(own, in sight, window bool) term {
	own.depth = g.IntN(2)
	t := g.anyTerm(own)
	if item := pick(g.generator, own.items...); item.name != "" && g.chance(25) {
		t = term{sql(item.name + ".*"), item.whole}
	}
	calls := []string{"count(?)", "array_agg(? ORDER BY (?)::text)", "json_agg(? ORDER BY (?)::text)", "jsonb_agg(? ORDER BY (?)::text)", "min((?)::text)"}
	if t.isOrdered() {
		calls = append(calls, "count(DISTINCT ?)", "jsonb_agg(DISTINCT ?)", "json_agg(? ORDER BY ? DESC)", "mode() WITHIN GROUP (ORDER BY ?)")
	}
	if window {
		calls = []string{"count(?) OVER ()", "first_value(?) OVER (ORDER BY (?)::text NULLS FIRST)"}
		if t.isOrdered() {
			calls = append(calls, "rank() OVER (ORDER BY ?)", "json_agg(?) OVER (PARTITION BY ?)")
		}
	}
	call := pick(g.generator, calls...)
	if strings.HasSuffix(t.class, "[]") || t.class == "other" { // arrays of arrays must agree in size
		call = strings.Replace(call, "array_agg", "jsonb_agg", 1)
	}
	p := sql(call, slices.Repeat([]*piece{t.piece}, strings.Count(call, "?"))...)
	if !window && g.chance(20) {
		// If it read only an outer query's columns, the aggregate would be that query's.
		p = sql("? FILTER (WHERE ?)", p, g.ofClass("boolean", sight{items: own.items, depth: in.depth - 1})).or(p)
	}
	switch name, _, _ := strings.Cut(call, "("); name {
	case "json_agg":
		return term{p, attribute{class: "json"}}
	case "mode", "first_value":
		return term{p, t.computed()}
	case "array_agg":
		if g.chance(50) {
			return term{sql("(?)[1]", p), t.computed()}
		}
	}
	return term{p, attribute{class: "other", unordered: !t.isOrdered()}}
}
