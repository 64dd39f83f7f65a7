package random_test

import (
	"fmt"
	"regexp"
	"slices"
)

func (g *generator) someKinds() []kind {
	wanted := make([]kind, 1+g.IntN(3))
	for i := range wanted {
		wanted[i] = g.anyKind()
	}
	return wanted
}

// statement is a whole query.
func (g *generator) statement() *piece {
	return g.query(scope{nesting: pick(g, 0, 1, 1, 1, 2)}, g.someKinds()...)
}

// query has columns c1, c2 ... of the wanted kinds.
func (g *generator) query(s scope, wanted ...kind) *piece {
	if s.nesting > 0 && g.chance(12) {
		return g.with(s, wanted)
	}
	body := g.selection(s, wanted)
	if g.chance(12) {
		other := g.selection(s, wanted)
		body = sql("? "+pick(g, "UNION", "INTERSECT", "EXCEPT")+pick(g, " ", " ALL ")+"?", body, other).or(body, other)
	}
	if g.chance(80) {
		return body
	}
	var keys []*piece
	for _, i := range g.Perm(len(wanted)) {
		keys = append(keys, sql(fmt.Sprint(i+1, g.direction())))
	}
	limit := sql(pick(g, "", " LIMIT 1", " LIMIT 5", " LIMIT 3 OFFSET 2", " OFFSET 1")).optional()
	return sql("? ORDER BY ??", body, list(keys...), limit).or(body)
}

func (g *generator) with(s scope, wanted []kind) *piece {
	shape := g.someKinds()
	definition, cte := g.query(s.inner(), shape...), table{g.name("w"), outputs(shape)}
	before := g.tables
	defer func() { g.tables = before }()
	g.tables = slices.Concat(before, slices.Repeat([]table{cte}, len(before)))
	body := g.selection(s, wanted)
	return sql("WITH "+cte.name+" AS "+pick(g, "", "MATERIALIZED ")+"(?) ?", definition, body).or(body, definition)
}

func outputs(shape []kind) (columns []column) {
	for i, k := range shape {
		columns = append(columns, column{fmt.Sprint("c", i+1), k})
	}
	return columns
}

var groupingSets = regexp.MustCompile(`ROLLUP|CUBE|GROUPING SETS`)

// oneRow is a query of at most one row.
func (g *generator) oneRow(s scope, k kind) *piece {
	if g.chance(30) {
		first, rows := " ORDER BY 1"+g.direction()+" LIMIT 1", g.selection(s, []kind{k})
		if groupingSets.MatchString(rows.String()) { // PostgreSQL 17 does not sort by a key that WHERE has fixed, though these null it
			rows = sql("SELECT * FROM (? OFFSET 0) sets", rows)
		}
		return sql("?"+first, rows)
	}
	from, s := g.fromWhere(s)
	return sql("SELECT ??", g.aggregate(s.columns, k, sql("")), from)
}

func (g *generator) selection(s scope, wanted []kind) *piece {
	from, s := g.fromWhere(s)
	grouping := sql("")
	switch g.IntN(7) {
	case 0, 1:
		grouping, s = g.group(s, wanted)
	case 2:
		s = g.windows(s, wanted)
	}
	var items []*piece
	for _, c := range outputs(wanted) {
		item := g.expression(s, c.kind, pick(g, 0, 0, 1, 2))
		if c.kind == decimal {
			item = sql("round(?, 4)", item) // of equal numerics, any may be the one that is kept
		}
		items = append(items, sql("? AS "+c.name, item))
	}
	return sql("SELECT ????", sql(pick(g, "", "", "", "", "DISTINCT ")).optional(), list(items...), from, grouping)
}

func (g *generator) fromWhere(s scope) (*piece, scope) {
	joins := g.IntN(4)
	if len(s.outer) > 0 {
		joins = pick(g, 0, 0, 1)
	}
	var from *piece
	from, s.columns = g.join(s, joins)
	where := sql("")
	if len(s.outer) > 0 && g.chance(70) {
		where = sql(" WHERE ?", g.link(s, s.columns, s.outer)).optional()
	} else if g.chance(45) {
		where = sql(" WHERE ?", g.expression(s, boolean, pick(g, 1, 1, 2, 3))).optional()
	}
	return sql(" FROM ??", from, where), s
}

func (g *generator) join(s scope, joins int) (*piece, []column) {
	if joins == 0 {
		return g.relation(s)
	}
	onRight := pick(g, 0, g.IntN(joins))
	left, leftColumns := g.join(s, joins-1-onRight)
	method := pick(g, "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
	right, rightColumns := g.join(s, onRight)
	if s.nesting > 0 && (method == "JOIN" || method == "LEFT JOIN") && g.chance(15) {
		s.columns = leftColumns
		right, rightColumns = g.derived(s, "LATERAL ")
	}
	s.columns = slices.Concat(leftColumns, rightColumns)
	on := g.link(s, leftColumns, rightColumns)
	if method == "FULL JOIN" {
		// PostgreSQL refuses one without an equality.
		a, b := g.leaf(scope{columns: leftColumns}, integer), g.leaf(scope{columns: rightColumns}, integer)
		on = sql("? = ??", a, b, pick(g, sql(""), sql(""), sql(" AND ?", on)).optional())
	}
	return sql("(? "+method+" ? ON ?)", left, right, on).or(left, right), s.columns
}

func (g *generator) relation(s scope) (*piece, []column) {
	if s.nesting > 0 && g.chance(25) {
		return g.derived(s, "")
	}
	t, alias := pick(g, g.tables...), g.name("r")
	if g.divides && g.chance(10) && t.columns[0].name == "id" { // a step of zero fails too
		series := "generate_series(1, 2, coalesce(nullif(" + alias + ".j % 3, 0), " + forZero + ")::int) " + alias + "s (step)"
		return sql("(" + t.name + " " + alias + " CROSS JOIN " + series + ")"), append(qualify(alias, t.columns), column{alias + "s.step", integer})
	}
	return sql(t.name + " " + alias), qualify(alias, t.columns)
}

func (g *generator) derived(s scope, prefix string) (*piece, []column) {
	shape, alias := append([]kind{integer}, g.someKinds()...), g.name("r")
	return sql(prefix+"(?) "+alias, g.query(s.inner(), shape...)), qualify(alias, outputs(shape))
}

func qualify(alias string, columns []column) (qualified []column) {
	for _, c := range columns {
		qualified = append(qualified, column{alias + "." + c.name, c.kind})
	}
	return qualified
}
