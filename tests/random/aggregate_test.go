package random_test

import (
	"slices"
	"strings"
)

var aggregates = [...][]string{
	integer: {"count(*)", "count(@$x)", "sum(@$i)", "min($i)", "max($i)"},
	decimal: {"sum(@$n)", "avg(@$n)", "avg($i)", "min($n)"},
	float:   {"sum($f)", "max($f)"},
	text:    {"min($s)", "max($s)"},
	date:    {"min($d)", "max($d)"},
	stamp:   {"min($t)", "max($t)"},
	boolean: {"bool_and($b)", "bool_or($b)"},
}

// aggregate is an aggregate call, or with an OVER clause a window function.
func (g *generator) aggregate(columns []column, k kind, over *piece) *piece {
	s, distinct := scope{columns: columns}, ""
	if over.template == "" && g.chance(30) {
		distinct = "DISTINCT "
	}
	call := g.fill(s, k, strings.Replace(pick(g, aggregates[k]...), "@", distinct, 1), 1)
	call.simpler = nil
	filter := sql("")
	if g.chance(20) {
		filter = sql(" FILTER (WHERE ?)", g.expression(s, boolean, 1)).optional()
	}
	switch k {
	case integer:
		return sql("(???)::bigint", call, filter, over)
	case decimal:
		return sql("round(???, 4)", call, filter, over)
	default:
		return sql("???", call, filter, over)
	}
}

func (g *generator) someColumns(columns []column, most int) (chosen []column, names []*piece) {
	for range 1 + g.IntN(most) {
		c := pick(g, columns...)
		chosen, names = append(chosen, c), append(names, sql(c.name))
	}
	return chosen, names
}

// group returns GROUP BY and HAVING, and the scope of the select list.
func (g *generator) group(s scope, wanted []kind) (*piece, scope) {
	keys, names := g.someColumns(s.columns, 3)
	grouped := scope{columns: keys, outer: s.outer, nesting: s.nesting}
	for _, k := range append(slices.Clone(wanted), integer) {
		grouped.computed = append(grouped.computed, operand{g.aggregate(s.columns, k, sql("")), k})
	}
	sets := pick(g, "?", "?", "?", "?", "ROLLUP (?)", "CUBE (?)", "GROUPING SETS (?, ())", "()")
	clause := sql(" GROUP BY "+sets, list(names...)).or(sql(" GROUP BY ?", list(names...)))
	if sets == "()" {
		grouped.columns = nil
	} else if sets != "?" {
		grouped.computed = append(grouped.computed, operand{sql("grouping(?)", list(names...)), integer})
	}
	if g.chance(30) {
		clause = sql("? HAVING ?", clause, g.expression(grouped, boolean, 1)).or(clause)
	}
	return clause.optional(), grouped
}

// windows adds window functions to s. Only the first may tell peers apart, and it orders
// by every column, so that the rows which it could take in either order are identical.
func (g *generator) windows(s scope, wanted []kind) scope {
	for i, k := range wanted {
		partition := sql("")
		if _, names := g.someColumns(s.columns, 2); g.chance(70) {
			partition = sql("PARTITION BY ? ", list(names...)).optional()
		}
		call := g.windowByPeers
		if i == 0 && g.chance(50) {
			call = g.windowByRows
		}
		s.computed = append(s.computed, operand{call(s.columns, k, partition), k})
	}
	return s
}

func (g *generator) direction() string {
	return pick(g, "", "", " DESC", " NULLS FIRST", " DESC NULLS LAST")
}

func (g *generator) frame(unit string) *piece {
	return sql(" " + unit + " BETWEEN " + pick(g, "UNBOUNDED PRECEDING", "2 PRECEDING", "CURRENT ROW") +
		" AND " + pick(g, "CURRENT ROW", "1 FOLLOWING", "UNBOUNDED FOLLOWING") +
		pick(g, "", "", "", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES")).optional()
}

func (g *generator) windowByPeers(columns []column, k kind, partition *piece) *piece {
	key := pick(g, columns...)
	order := sql("ORDER BY " + key.name + g.direction())
	switch {
	case k == integer && g.chance(40):
		return sql(pick(g, "rank", "dense_rank")+"() OVER (??)", partition, order)
	case g.chance(30):
		return g.aggregate(columns, k, sql(" OVER (?)", partition))
	case key.kind == integer && g.chance(50):
		return g.aggregate(columns, k, sql(" OVER (???)", partition, order, g.frame("RANGE")))
	default:
		return g.aggregate(columns, k, sql(" OVER (???)", partition, order, g.frame("GROUPS")))
	}
}

func (g *generator) windowByRows(columns []column, k kind, partition *piece) *piece {
	var keys []*piece
	for _, i := range g.Perm(len(columns)) {
		keys = append(keys, sql(columns[i].name+g.direction()))
	}
	over := sql(" OVER (?ORDER BY ??)", partition, list(keys...), g.frame("ROWS"))
	switch {
	case k == integer && g.chance(40):
		return sql(pick(g, "row_number()", "ntile(3)")+"?", over)
	case g.chance(50):
		return g.aggregate(columns, k, over)
	default:
		call := pick(g, "lag(?)", "lead(?, 2)", "first_value(?)", "last_value(?)", "nth_value(?, 2)")
		return sql(call+"?", g.leaf(scope{columns: columns}, k), over)
	}
}
