package random_test

import (
	"slices"
	"strings"
)

// scope is what an expression may use.
type scope struct {
	columns, outer []column
	// computed are aggregates and window functions, which a subquery must not mention.
	computed []operand
	// nesting is how many more levels of subquery there may be.
	nesting int
}

type operand struct {
	*piece
	kind kind
}

func (s scope) inner() scope {
	return scope{outer: slices.Concat(s.outer, s.columns), nesting: s.nesting - 1}
}

// In a form, $i $n $f $s $d $t $b are expressions of each kind, $r is one of the result's,
// and $x are of any one kind. No form can fail or show the scale of a numeric.
const placeholders = "infsdtb"

var (
	commonForms = []string{"coalesce($r, $r)", "CASE WHEN $b THEN $r ELSE $r END", "CASE $i WHEN $i THEN $r END", "nullif($r, $r)", "greatest($r, $r)"}
	forms       = [...][]string{
		integer: {"($i + $i)", "($i - $i)", "($i::bigint * $i)", "($i / nullif($i, 0))", "($i % 3)", "abs($i)", "length($s)", "($d - $d)", "$b::int", "sign($n)::int"},
		decimal: {"($n + $n)", "($n - $i)", "($n * $n)", "round($n / nullif($n, 0), 3)", "round($n, 1)", "($n * 100000000000000000)", "$i::numeric", "extract(day FROM $d)"},
		float:   {"($f + $f)", "($f - $i)", "abs($f)"},
		text:    {"($s || $s)", "upper($s)", "substring($s, 2, 3)", "$i::text", "trim($s)"},
		date:    {"($d + ($i % 40)::int)", "date_trunc('month', $d)::date", "$t::date"},
		stamp:   {"($t + $i * interval '1 hour')", "($d - interval '1 month')", "date_trunc('day', $t)", "$d::timestamp"},
		boolean: {
			"($b AND $b)", "($b AND $b)", "($b OR $b)", "($b OR $b)", "(NOT $b)", "($x = $x)", "($x = $x)", "($x < $x)", "($x >= $x)", "($x <> $x)",
			"($i <= $n)", "($n = $i)", "($i > $f)", "($d < $t)", "($t = $d)", "($x IS NULL)", "($x IS NOT NULL)", "($x IS DISTINCT FROM $x)", "($b IS NOT TRUE)", "($x BETWEEN $x AND $x)",
			"($x IN ($x, $x))", "($i NOT IN (1, 2, $i))", "($i IN (0, 3, 7))", "($s LIKE 'a%')", "($s NOT LIKE '%b%')",
		},
	}
	comparisons = []string{"=", "<>", "<", ">="}
)

func null(k kind) *piece { return sql("NULL::" + kinds[k].types[0]) }

func constant(k kind, literal string) *piece {
	if k == text {
		return sql(literal + "::text")
	} else if strings.Contains(literal, "-") || k == date || k == stamp {
		return sql("(" + literal + ")")
	}
	return sql(literal)
}

func (g *generator) expression(s scope, k kind, depth int) *piece {
	var e *piece
	switch {
	case g.divides && k == integer && g.chance(15):
		e = sql("(? / coalesce(nullif(?, 0), "+forZero+"))", g.leaf(s, k), g.expression(s, k, depth-1))
	case depth <= 0 || k != boolean && g.chance(40):
		e = g.leaf(s, k)
	case s.nesting > 0 && k == boolean && g.chance(25):
		e = g.test(s)
	case s.nesting > 0 && g.chance(10):
		e = sql("(?)", g.oneRow(s.inner(), k))
	case g.chance(20):
		e = g.fill(s, k, pick(g, commonForms...), depth-1)
	default:
		e = g.fill(s, k, pick(g, forms[k]...), depth-1)
	}
	e.simpler = append([]*piece{constant(k, kinds[k].literals[0])}, e.simpler...)
	return e
}

// fill puts expressions in a form of kind k.
func (g *generator) fill(s scope, k kind, form string, depth int) *piece {
	literals, free := strings.Split(form, "$"), g.anyKind()
	e := sql(literals[0])
	for _, literal := range literals[1:] {
		partKind := kind(strings.IndexByte(placeholders, literal[0]))
		switch literal[0] {
		case 'r':
			partKind = k
		case 'x':
			partKind = free
		}
		part := g.expression(s, partKind, depth)
		e.template, e.parts = e.template+"?"+literal[1:], append(e.parts, part)
		if partKind == k {
			e.or(part)
		}
	}
	return e
}

func (g *generator) leaf(s scope, k kind) *piece {
	for _, o := range s.computed {
		if o.kind == k && g.chance(60) {
			return sql("?", o.piece)
		}
	}
	from := s.columns
	if len(s.outer) > 0 && g.chance(20) {
		from = s.outer
	}
	if c := g.columnOf(from, k); c != nil && g.chance(90) {
		return c
	}
	if g.chance(10) {
		return null(k)
	}
	return constant(k, pick(g, kinds[k].literals...))
}

// columnOf returns nil if there is none of the kind.
func (g *generator) columnOf(columns []column, k kind) *piece {
	columns = slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.kind != k })
	if len(columns) == 0 {
		return nil
	}
	return sql(pick(g, columns...).name)
}

// test is a condition on a subquery.
func (g *generator) test(s scope) *piece {
	a, b := g.anyKind(), g.anyKind()
	switch not := pick(g, "", "NOT "); g.IntN(6) {
	case 0, 1:
		return sql("("+not+"EXISTS (?))", g.query(s.inner(), a))
	case 2, 3:
		return sql("(? "+not+"IN (?))", g.expression(s, a, 1), g.query(s.inner(), a))
	case 4:
		return sql("((?, ?) "+not+"IN (?))", g.leaf(s, a), g.leaf(s, b), g.query(s.inner(), a, b))
	default:
		return sql("(? "+pick(g, comparisons...)+pick(g, " ANY", " ALL")+" (?))", g.leaf(s, a), g.query(s.inner(), a))
	}
}

// link is a condition between two sets of columns, most often an equality.
func (g *generator) link(s scope, left, right []column) *piece {
	k := pick(g, integer, g.anyKind())
	a, b := g.columnOf(left, k), g.columnOf(right, k)
	if a == nil || b == nil || g.chance(10) {
		return g.expression(s, boolean, 2)
	}
	link := sql("? "+pick(g, "=", "=", "=", "=", "=", "=", "<", "IS NOT DISTINCT FROM")+" ?", a, b).or(sql("true"))
	if g.chance(65) {
		return link
	}
	more := g.link(s, left, right)
	if g.chance(60) {
		more = g.expression(s, boolean, 1)
	}
	return sql("? AND ?", link, more).or(link, more)
}
