package random_test

import (
	"fmt"
	"slices"
	"strings"
)

// namer generates statements about names: items of FROM, their aliases, whole rows and stars.
type namer struct{ *generator }

// rangeItem is what an item of FROM brings into sight.
type rangeItem struct {
	name    string
	columns []attribute
	whole   attribute
	// merged marks one whose columns a join with USING may have taken over.
	merged bool
	// takesAlias marks a lone function, whose column is called by its alias if it has no other name.
	takesAlias bool
}

// isRowByName reports whether the item's name stands for a row, and not for one of its columns.
func (item rangeItem) isRowByName() bool {
	return item.name != "" && item.whole.class == "row" && !slices.ContainsFunc(item.columns, func(a attribute) bool { return a.name == item.name })
}

// sight is what an expression can name, and how deeply it may still nest.
type sight struct {
	items []rangeItem
	ctes  []rangeItem
	depth int
}

func (s sight) deeper() sight {
	s.depth--
	return s
}

// with adds items, which hide those of the same names.
func (s sight) with(items ...rangeItem) sight {
	s.items = append(slices.DeleteFunc(slices.Clone(s.items), func(outer rangeItem) bool {
		return outer.name != "" && slices.ContainsFunc(items, func(item rangeItem) bool { return item.name == outer.name })
	}), items...)
	return s
}

// fromClause is some of FROM, the items that it names, and what a star stands for.
type fromClause struct {
	*piece
	items []rangeItem
	star  []attribute
}

var namedRelations = map[string]string{
	"person": "id int, name text, tags text[], scores int[], doc object, orders objects",
	"pet":    "id int, name text, price numeric",
	"pair":   "id int, n int",
	"vacant": "id int, name text",
	"owner":  "id int, pets int",
}

var namedRelationsSetUp = []string{
	"CREATE TABLE person (id int PRIMARY KEY, name text, tags text[], scores int[], doc jsonb, orders jsonb)",
	"CREATE TABLE pet (id int, name text, price numeric(5, 2))",
	"CREATE TABLE pair (id int, n int)",
	"CREATE TABLE vacant (id int, name text)",
	"CREATE TABLE sink (LIKE pet)",
	"CREATE TABLE queue (LIKE pet)",
	"CREATE VIEW owner AS SELECT id, count(*)::int AS pets FROM pet GROUP BY id",
	`INSERT INTO person VALUES (1, 'a', '{a,"b c"}', '{3,1,3}', '{"id":1,"name":"b c","tags":["a",null]}', '[{"id":2,"name":"a"},{"id":1,"price":7}]'),
		(2, 'say "(b)"', '{}', '{NULL}', '{"name":null}', '[]'), (3, NULL, NULL, NULL, NULL, NULL)`,
	"INSERT INTO pet VALUES (1, 'a', 1.5), (1, 'a', 1.5), (2, '', NULL), (NULL, NULL, NULL)",
	"INSERT INTO pair VALUES (1, 2), (2, NULL), (4, 1)",
}

func parseAttributes(text string) (attributes []attribute) {
	for column := range strings.SplitSeq(text, ", ") {
		name, class, _ := strings.Cut(column, " ")
		attributes = append(attributes, attribute{name: name, class: class})
	}
	return attributes
}

func relationRow(name string) attribute {
	return attribute{class: "row", fields: parseAttributes(namedRelations[name]), rowType: name}
}

func relationItem(relation, alias string) rangeItem {
	return rangeItem{name: alias, columns: relationRow(relation).fields, whole: relationRow(relation)}
}

func anonymousItem(name string, columns []attribute) rangeItem {
	fields := slices.Clone(columns)
	return rangeItem{name: name, columns: columns, whole: attribute{class: "row", fields: fields}}
}

// alias gives an item a new name and, at times, new names to its first columns.
func (g *namer) alias(p *piece, item rangeItem) fromClause {
	item.name, item.columns = g.name("t"), slices.Clone(item.columns)
	text := pick(g.generator, " ", " AS ") + item.name
	if g.chance(40) {
		names := make([]string, 1+g.IntN(len(item.columns)))
		for i := range names {
			names[i] = g.name("c")
			item.columns[i].name = names[i]
		}
		text += " (" + strings.Join(names, ", ") + ")"
	}
	if item.takesAlias && item.columns[0].name == "" {
		item.columns[0].name = item.name
	}
	if item.whole.class == "row" && item.whole.rowType == "" {
		item = anonymousItem(item.name, item.columns)
	}
	return fromClause{sql("?"+text, p), []rangeItem{item}, item.columns}
}

// fromItem returns an item that can see outer, and lateral if it is LATERAL.
func (g *namer) fromItem(outer, lateral sight) fromClause {
	keyword, in := "", outer
	if g.chance(60) {
		keyword, in = "LATERAL ", lateral
	} else if g.chance(3) {
		in = lateral // to be refused
	}
	switch choice := g.IntN(100); {
	case choice < 30:
		return g.functionItem(keyword, lateral)
	case choice < 45 && outer.depth > 0:
		query, columns := g.query(in.deeper())
		if p := sql(keyword+"(?)", query); g.chance(90) {
			return g.alias(p, anonymousItem("", columns))
		} else {
			return fromClause{p, []rangeItem{anonymousItem("", columns)}, columns}
		}
	case choice < 52:
		row, columns := g.termList(in.deeper())
		for i := range columns {
			columns[i] = columns[i].computed()
			columns[i].name = fmt.Sprint("column", i+1)
		}
		nulls := pick(g.generator, "", ", (NULL"+strings.Repeat(", NULL", len(columns)-1)+")")
		return g.alias(sql(keyword+"(VALUES (?)?)", row, sql(nulls).optional()), anonymousItem("", columns))
	case choice < 68 && outer.depth > 0:
		return g.joinItem(outer.deeper(), lateral.deeper())
	case choice < 85 && len(outer.ctes) > 0:
		cte := pick(g.generator, outer.ctes...)
		return g.alias(sql(cte.name), cte)
	}
	relation := pick(g.generator, "person", "person", "person", "pet", "pet", "pet", "pair", "pair", "owner", "owner", "vacant")
	if item := relationItem(relation, relation); g.chance(20) && !slices.ContainsFunc(lateral.items, func(other rangeItem) bool { return other.name == relation }) {
		return fromClause{sql(relation), []rangeItem{item}, item.columns}
	}
	return g.alias(sql(relation), relationItem(relation, ""))
}

func (g *namer) functionItem(keyword string, in sight) fromClause {
	calls := []setIdiom{pick(g.generator, setIdioms...)}
	if g.chance(8) {
		calls[0] = setIdiom{call: "unnest(<int[]>, <text[]>)", columns: "unnest int, unnest text"}
	}
	ordinality, rowsFrom := g.chance(25), g.chance(20)
	for rowsFrom && g.chance(50) {
		calls = append(calls, pick(g.generator, setIdioms...))
	}
	var parts []*piece
	var columns []attribute
	var definitions string
	for _, call := range calls {
		more := parseAttributes(call.columns)
		if call.rowType != "" {
			more = relationRow(call.rowType).fields
		}
		p := g.fill(call.call, in)
		if call.defined {
			var list []string
			for _, a := range more {
				list = append(list, a.name+" "+typeOfClass(a.class))
			}
			definitions, rowsFrom = " ("+strings.Join(list, ", ")+")", rowsFrom || ordinality
		}
		if call.defined && rowsFrom {
			p = sql("? AS"+definitions, p)
		}
		parts, columns = append(parts, p), append(columns, more...)
	}
	p := sql(keyword+"?", parts[0])
	if rowsFrom {
		p = sql(keyword+"ROWS FROM (?)", list(parts...))
	}
	if ordinality {
		p, columns = sql("? WITH ORDINALITY", p), append(columns, attribute{name: "ordinality", class: "other"})
	}
	item := anonymousItem("", columns)
	item.takesAlias = len(calls) == 1
	switch alone := len(calls) == 1 && !ordinality; {
	case alone && calls[0].rowType != "":
		item.whole = relationRow(calls[0].rowType)
	case alone && len(columns) == 1 && !calls[0].defined:
		item.whole = attribute{class: columns[0].class}
	}
	switch name, _, _ := strings.Cut(calls[0].call, "("); {
	case definitions != "" && !rowsFrom:
		item.name = g.name("t")
		return fromClause{sql("? AS "+item.name+definitions, p), []rangeItem{item}, columns}
	case g.chance(15) && strings.Contains(name, "_") && !slices.ContainsFunc(in.items, func(other rangeItem) bool { return other.name == name }):
		item.name = name
		return fromClause{p, []rangeItem{item}, columns}
	}
	return g.alias(p, item)
}

func (g *namer) joinItem(outer, lateral sight) fromClause {
	kind := pick(g.generator, "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
	left, beside := g.fromItem(outer, lateral), lateral
	if kind == "JOIN" || kind == "LEFT JOIN" || g.chance(3) {
		beside = lateral.with(left.items...)
	}
	right := g.fromItem(outer, beside)
	join := fromClause{items: slices.Concat(left.items, right.items), star: slices.Concat(left.star, right.star)}
	var common []attribute
	for _, a := range namedOnce(left.star) {
		if a.isOrdered() && a.class != "row" && a.class != "other" &&
			slices.ContainsFunc(namedOnce(right.star), func(b attribute) bool { return a.name == b.name && a.class == b.class }) {
			common = append(common, a)
		}
	}
	// NATURAL needs every name to be known, and those that both sides have to be among the common ones.
	natural := g.chance(25) && len(namedOnce(join.star))+2*len(common) == len(join.star) && !slices.ContainsFunc(join.star, func(a attribute) bool { return a.name == "" })
	switch {
	case natural:
		join.piece = sql("(? NATURAL "+kind+" ?)", left.piece, right.piece)
		join.merge(common)
	case len(common) > 0 && g.chance(70):
		common = []attribute{pick(g.generator, common...)}
		join.merge(common)
		using := " USING (" + common[0].name + ")"
		if g.chance(30) {
			join.items = append(join.items, anonymousItem(g.name("j"), common))
			using += " AS " + join.items[len(join.items)-1].name
		}
		join.piece = sql("(? "+kind+" ?"+using+")", left.piece, right.piece)
	case kind == "FULL JOIN" || g.chance(40):
		join.piece = sql("(? "+kind+" ? ON ? = ?)", left.piece, right.piece, g.ofClass("int", sight{items: left.items}), g.ofClass("int", sight{items: right.items}))
	default:
		join.piece = sql("(? "+kind+" ? ON ?)", left.piece, right.piece, g.ofClass("boolean", outer.with(join.items...)))
	}
	if g.chance(25) {
		aliased := g.alias(join.piece, anonymousItem("", join.star))
		if g.chance(3) { // its parts are out of sight
			aliased.items = append(aliased.items, join.items[0])
		}
		return aliased
	}
	return join
}

// merge puts a join's common columns first, once.
func (join *fromClause) merge(common []attribute) {
	join.star = slices.Concat(common, slices.DeleteFunc(join.star, func(a attribute) bool {
		return slices.ContainsFunc(common, func(b attribute) bool { return a.name == b.name })
	}))
	for i := range join.items {
		join.items[i].merged = true
	}
}

func (g *namer) from(in sight) fromClause {
	all := g.fromItem(in, in)
	for n := 1; n < 3 && g.chance(20+10*in.depth); n++ {
		next := g.fromItem(in, in.with(all.items...))
		all = fromClause{sql("?, ?", all.piece, next.piece).or(all.piece, next.piece), slices.Concat(all.items, next.items), slices.Concat(all.star, next.star)}
	}
	return all
}
