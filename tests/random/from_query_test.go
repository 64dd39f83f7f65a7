package random_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/tests/rig"
)

func TestRandomNames(t *testing.T) {
	trial := newTrial(t)
	// PostgreSQL's own internal errors are no answer, and nor is its losing the collation of a record's field,
	// which may also make it take the records of one array for different types.
	trial.undefined = func(r rig.Result) bool {
		return isCrash(r) || r.Code == "42P22" || strings.Contains(r.Message, "not all of the same row type")
	}
	// A name that two items of FROM have, of which one may not be referred to, is wrong in two ways.
	// So is one that is unknown, and is used both as a column and as a table.
	trial.excused = func(got, want rig.Result) bool {
		_, name, _ := strings.Cut(want.Message, "FROM-clause entry for table ")
		return got.Message == "column "+name+" does not exist" || got.Code == "42P10" && want.Code == "42702"
	}
	trial.setUp(namedRelationsSetUp...)
	for g := (&namer{trial.generator}); trial.more(); {
		g.names = 0
		if in := (sight{depth: 1 + g.IntN(3)}); g.chance(4) {
			trial.compare(g.write(in))
		} else {
			trial.compare(g.outermostQuery(in))
		}
	}
}

func (g *namer) outermostQuery(in sight) *piece {
	query, columns := g.query(in)
	if allOrdered(columns) && g.chance(10) {
		return sql(pick(g.generator, "SELECT * FROM (?) s ORDER BY s DESC", "SELECT DISTINCT s FROM (?) s ORDER BY s LIMIT 3",
			"SELECT DISTINCT ON (s.*) s.* FROM (?) s ORDER BY s.*"), query).or(query)
	}
	return query
}

func (g *namer) query(in sight) (*piece, []attribute) {
	if in.depth > 0 && g.chance(12) {
		body, columns := g.query(in.deeper())
		cte := anonymousItem(g.name("w"), columns)
		heading := cte.name
		if g.chance(40) {
			cte.columns[0].name = g.name("c")
			heading += " (" + cte.columns[0].name + ")"
		}
		in.ctes = append(slices.Clip(in.ctes), cte)
		query, columns := g.selection(in)
		return sql("WITH "+heading+pick(g.generator, " AS", " AS MATERIALIZED", " AS NOT MATERIALIZED")+" (?) ?", body, query).or(query), columns
	}
	query, columns := g.selection(in)
	if allOrdered(columns) && g.chance(8) {
		operator := pick(g.generator, "UNION", "UNION ALL", "INTERSECT", "EXCEPT ALL")
		return sql("? "+operator+" SELECT * FROM (?) s WHERE s IS NOT NULL", query, query).or(query), columns
	}
	return query, columns
}

func (g *namer) selection(outer sight) (*piece, []attribute) {
	from := g.from(outer)
	in, own := outer.with(from.items...), sight{items: from.items}
	where, group := sql(""), sql("")
	if g.chance(30) {
		where = sql(" WHERE ?", g.ofClass("boolean", in)).optional()
	}
	var targets *piece
	var columns []attribute
	if g.chance(20) {
		targets, columns, group = g.groupedTargets(own, in)
	} else {
		targets, columns = g.targets(from, in, true)
	}
	distinct := sql("")
	if allOrdered(columns) && g.chance(12) {
		distinct = sql("DISTINCT ").optional()
	}
	return sql("SELECT ?? FROM ???", distinct, targets, from.piece, where, group), columns
}

// target labels a term, or leaves it to be labelled.
func (g *namer) target(t term) (*piece, attribute) {
	t.name = ""
	if g.chance(50) {
		return t.piece, t.attribute
	}
	t.name = g.name("c")
	return sql("? AS "+t.name, t.piece), t.attribute
}

// targets returns a select list, or that of RETURNING.
func (g *namer) targets(from fromClause, in sight, isSelect bool) (*piece, []attribute) {
	var parts []*piece
	var columns []attribute
	for range 1 + g.IntN(3) {
		var t term
		switch choice := g.IntN(100); {
		case choice < 12:
			parts, columns = append(parts, sql("*")), append(columns, from.star...)
			continue
		case choice < 28:
			star, more := g.starTerm(in)
			parts, columns = append(parts, star), append(columns, more...)
			continue
		case choice < 40 && isSelect:
			t = g.setTerm(in)
		case choice < 45 && isSelect:
			t = g.aggregateTerm(sight{items: from.items}, in, true)
		default:
			t = g.anyTerm(in)
		}
		p, column := g.target(t)
		parts, columns = append(parts, p), append(columns, column)
	}
	return list(parts...).or(parts...), columns
}

// setTerm returns a set-returning call for a select list, or a field of one.
func (g *namer) setTerm(in sight) term {
	call := pick(g.generator, setIdioms...)
	columns := parseAttributes(call.columns)
	t := term{g.fill(call.call, in), attribute{class: "row", fields: columns}}
	switch {
	case call.defined:
		return g.setTerm(in)
	case call.rowType != "":
		t.attribute = relationRow(call.rowType)
	case len(columns) == 1:
		t.attribute = columns[0]
	}
	if t.class == "row" && g.chance(40) {
		return pick(g.generator, g.fieldTerms(t)...)
	} else if g.chance(25) {
		return term{sql("jsonb_array_elements(jsonb_build_array(?, 1))", t.piece).or(t.piece), attribute{class: "jsonb"}}
	}
	return t
}

func (g *namer) groupedTargets(own, in sight) (_ *piece, columns []attribute, group *piece) {
	var parts, keys []*piece
	add := func(t term) {
		p, column := g.target(t)
		parts, columns = append(parts, p), append(columns, column)
	}
	rollup, wrapped := g.chance(20), false
	for range g.IntN(3) {
		// ROLLUP is given references only: whether an expression within another is nulled with it differs by the plan.
		own.depth = pick(g.generator, 0, 0, in.depth)
		key := g.anyTerm(own)
		if text := key.String(); !key.isOrdered() || slices.Contains(classLiterals[key.class], text) {
			continue
		} else if strings.ContainsAny(text, "(' ") {
			rollup = false
		}
		keys = append(keys, key.piece)
		use := pick(g.generator, "", "", "to_jsonb(?)", "(? IS NULL)", "(SELECT (?)::text)")
		if use != "" && !strings.ContainsAny(key.String(), "(' ") {
			rollup = rollup && use == "to_jsonb(?)" // in the others PostgreSQL 17 may not see that ROLLUP has nulled the key
			key, wrapped = term{sql(use, key.piece), attribute{class: "other"}}, true
		}
		add(key)
	}
	for range 1 + g.IntN(2) {
		add(g.aggregateTerm(own, in, false))
	}
	group = sql(" GROUP BY ?", list(keys...))
	switch {
	case len(keys) == 0:
		group = sql("")
	case rollup && (len(keys) == 1 || !wrapped): // within a call, PostgreSQL 17 takes two keys of one origin for the same
		group = sql(" GROUP BY ROLLUP (?)", list(keys...)).or(group)
	}
	if g.chance(20) {
		group = sql("? HAVING ? IS NOT NULL", group, g.aggregateTerm(own, in, false).piece).or(group)
	}
	return list(parts...).or(parts...), columns, group
}

// write returns a statement with RETURNING that leaves the tables that queries read as they were.
func (g *namer) write(in sight) *piece {
	template := pick(g.generator,
		"INSERT INTO sink AS w SELECT (s).* FROM pet s WHERE <boolean>",
		"INSERT INTO sink AS w VALUES ((ROW(<int>, <text>)).*, DEFAULT)",
		"UPDATE pet w SET (id, name, price) = ROW(w.*) FROM person s WHERE s.id = w.id",
		"UPDATE pet w SET id = (w).id FROM person LEFT JOIN pair s ON s.n = person.id WHERE person.id = w.id + 1",
		"INSERT INTO queue TABLE pet; DELETE FROM queue w USING (SELECT 1) o LEFT JOIN person s ON s.id = <int>",
		"MERGE INTO sink w USING pet s ON false WHEN NOT MATCHED THEN INSERT VALUES (s.*)",
		"MERGE INTO pet w USING person s ON s.id = w.id WHEN MATCHED THEN UPDATE SET (id, name, price) = ROW((w).*) WHEN NOT MATCHED BY SOURCE THEN UPDATE SET id = w.id")
	row := relationItem("pet", "w")
	for _, table := range []string{"sink", "queue"} {
		if strings.Contains(template, table) {
			row = anonymousItem("w", row.columns)
		}
	}
	from := fromClause{items: []rangeItem{row}}
	for _, relation := range []string{"person", "pair", "pet"} {
		if strings.Contains(template, fmt.Sprint(relation, " s ")) && !strings.Contains(template, "INSERT INTO sink") {
			from.items = append(from.items, relationItem(relation, "s"))
		}
	}
	for i := range from.items {
		from.items[i].merged = true
	}
	targets, _ := g.targets(from, in.with(from.items...), false)
	return sql("? RETURNING ?", g.fill(template, sight{}), targets)
}
