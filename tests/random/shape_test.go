package random_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/tests/rig"
)

// TestRandomShapes is for the queries that have rewrites of their own to keep them from taking quadratic time.
// Its tables are long enough for a join to sort them, and have few values, so that most keys are hot.
func TestRandomShapes(t *testing.T) {
	trial := newTrial(t)
	trial.undefined = func(r rig.Result) bool { return r.Code == "22003" }
	trial.setUp(trial.createTables(max(*rows, smallTable))...)
	for trial.more() {
		trial.compare(trial.shape())
	}
}

// pair is two tables, which a query calls a and b.
type pair struct {
	*generator
	a, b        string
	ofA, ofB    []column
	both, onlyB scope
}

func (g *generator) shape() *piece {
	a, b := pick(g, g.tables...), pick(g, g.tables...)
	p := pair{generator: g, a: a.name + " a", b: b.name + " b", ofA: qualify("a", a.columns), ofB: qualify("b", b.columns)}
	p.both, p.onlyB = scope{columns: slices.Concat(p.ofA, p.ofB)}, scope{columns: p.ofB}
	return pick(g, p.latest, p.latest, p.firstOfJoin, p.join, p.join, p.exists, p.membership, p.membership, p.manyToMany, p.manyToMany)()
}

// compared relates a column of each table.
func (p pair) compared(operators ...string) *piece {
	k := pick(p.generator, integer, p.anyKind())
	return sql("? "+pick(p.generator, operators...)+" ?", p.columnOf(p.ofB, k), p.columnOf(p.ofA, k))
}

func (p pair) inequality() *piece { return p.compared("<", "<=", ">", ">=") }

func (p pair) alternative() *piece {
	equality := p.compared("=", "=", "=", "IS NOT DISTINCT FROM")
	return pick(p.generator, equality, equality, sql("? AND ?", equality, p.expression(p.both, boolean, 1)), sql("? IS NULL", p.leaf(p.both, integer)))
}

func (p pair) condition() *piece {
	term := pick(p.generator, p.inequality(), p.inequality(), p.inequality(), p.compared("<>"),
		sql("? AND ?", p.inequality(), p.inequality()), sql("(? OR ?)", p.alternative(), p.alternative()),
		sql("(? OR ? OR ?)", p.alternative(), p.alternative(), p.alternative()),
		sql(pick(p.generator, "a.i >= b.i AND (a.i < b.j OR b.j IS NULL)", "(b.i, b.id) < (a.j, a.id)", "(b.d > a.d OR b.d = a.d AND b.id > a.id)",
			"int8range(b.i, b.i + abs(b.j), '[]') @> a.i::bigint", "int8range(b.i, b.i + abs(b.j)) && int8range(a.j, a.j + 2)", "a.id BETWEEN b.id - 2 AND b.id + b.i")))
	if p.chance(40) {
		term = sql("? AND ?", pick(p.generator, sql("a.b = b.b"), p.compared("=")), term).or(term)
	}
	if p.chance(30) {
		term = sql("? AND ?", term, p.expression(p.both, boolean, 1)).or(term)
	}
	return term
}

// order leaves no ties among the rows of b, if it is to be whole.
func (p pair) order(whole bool) *piece {
	key := pick(p.generator, p.ofB...).name + p.direction()
	if whole {
		key += ", b.id" + p.direction()
	}
	return sql(key)
}

func (p pair) latest() *piece {
	from := sql(" FROM "+p.b+" WHERE ?", p.condition())
	switch p.IntN(5) {
	case 2:
		chosen := pick(p.generator, sql("SELECT max(b.id)?", from), sql("SELECT b.id? ORDER BY ? LIMIT 1", from, p.order(true)))
		return sql("SELECT a.id, c.s FROM "+p.a+" JOIN "+p.tables[1].name+" c ON c.id = (?)", chosen)
	case 0:
		return sql("SELECT a.id, (SELECT ?? ORDER BY ? LIMIT 1) AS c FROM "+p.a, p.expression(p.both, integer, 1), from, p.order(true))
	case 1:
		return sql("SELECT a.id, (SELECT "+pick(p.generator, "min", "max")+"(?)?) AS c FROM "+p.a, p.columnOf(p.ofB, pick(p.generator, integer, text, date)), from)
	}
	limit := pick(p.generator, "LIMIT 1", "LIMIT 3", "LIMIT 2 OFFSET 1", "FETCH FIRST 2 ROWS WITH TIES")
	return sql("SELECT a.id, c.id AS c FROM "+p.a+pick(p.generator, "", " LEFT")+" JOIN LATERAL (SELECT b.id? ORDER BY ? "+limit+") c ON true",
		from, p.order(strings.HasPrefix(limit, "LIMIT")))
}

func (p pair) joined() *piece {
	return sql(" FROM "+p.a+pick(p.generator, "", " LEFT", " RIGHT")+" JOIN "+p.b+" ON ?", p.condition())
}

func (p pair) firstOfJoin() *piece {
	switch p.IntN(3) {
	case 0:
		return sql("SELECT * FROM (SELECT DISTINCT ON (a.id) a.id, b.id AS c? ORDER BY a.id, ?) s", p.joined(), p.order(true))
	case 1:
		return sql("SELECT * FROM (SELECT a.id, b.id AS c, rank() OVER (PARTITION BY a.id ORDER BY ?) AS place?) s WHERE place <= 2", p.order(false), p.joined())
	}
	return sql("SELECT a.j, max(b.t)? GROUP BY 1", p.joined())
}

func (p pair) join() *piece {
	return sql("SELECT a.id, count(b.id), sum(b.id), count(DISTINCT b.s)? GROUP BY 1", p.joined())
}

// asked puts a condition on a where only its truth matters, or where its being null does too.
func (p pair) asked(condition *piece) *piece {
	return sql(pick(p.generator, "SELECT a.id FROM "+p.a+" WHERE ?", "SELECT a.id FROM "+p.a+" WHERE NOT (?)", "SELECT a.id, ? AS c FROM "+p.a), condition)
}

func (p pair) exists() *piece {
	return p.asked(sql("EXISTS (SELECT FROM "+p.b+" WHERE ?)", p.condition()))
}

func (p pair) membership() *piece {
	shape := pick(p.generator, []kind{integer, p.anyKind()}, []kind{integer, text, date}, []kind{boolean, date, text, integer, integer})
	row := func(item func(kind) *piece) *piece {
		items := make([]*piece, len(shape))
		for i, k := range shape {
			items[i] = item(k)
		}
		return list(items...)
	}
	tested := row(func(k kind) *piece { return p.columnOf(p.ofA, k) })
	from := sql(" FROM "+p.b+"?", pick(p.generator, sql(""), sql(" WHERE ?", p.expression(p.onlyB, boolean, 1)), sql(" WHERE ?", p.compared("=", "<"))).optional())
	not, k := pick(p.generator, "", "NOT "), p.anyKind()
	switch p.IntN(4) {
	case 0:
		rows := make([]*piece, 16+p.IntN(8))
		for i := range rows {
			rows[i] = sql("(?)", row(func(k kind) *piece { return p.leaf(scope{}, k) }))
		}
		return p.asked(sql("(?) "+not+"IN (?)", tested, list(rows...)))
	case 1:
		array := pick(p.generator, "(ARRAY(SELECT ??))", "(coalesce((SELECT array_agg(?)?)))", "(SELECT ??)")
		return p.asked(sql("? "+pick(p.generator, "= ANY", "= ANY", "<> ALL", "> ALL", "<= ANY")+" "+array, p.columnOf(p.ofA, k), p.columnOf(p.ofB, k), from))
	}
	return p.asked(sql("(?) "+not+"IN (SELECT ??)", tested, row(func(k kind) *piece { return p.columnOf(p.ofB, k) }), from))
}

func (p pair) manyToMany() *piece {
	from, columns := sql(" FROM "+p.a), p.ofA
	for i := range 1 + p.IntN(3) {
		t, alias := pick(p.generator, p.tables...), fmt.Sprint("m", i)
		added := qualify(alias, t.columns)
		on := p.link(scope{columns: slices.Concat(columns, added)}, columns, added)
		if i == 2 { // or PostgreSQL would take too long
			on = sql("? AND "+alias+".id < 5", on)
		}
		from, columns = sql("?"+pick(p.generator, "", "", " LEFT")+" JOIN "+t.name+" "+alias+" ON ?", from, on), slices.Concat(columns, added)
	}
	calls := []*piece{sql("count(*)")}
	for _, k := range p.someKinds() {
		calls = append(calls, p.aggregate(columns, k, sql("")))
	}
	if p.chance(30) {
		return sql("SELECT ??", list(calls[p.IntN(2):]...), from)
	}
	return sql("SELECT ?, ?? GROUP BY 1", p.columnOf(columns, pick(p.generator, integer, text, boolean)), list(calls[p.IntN(2):]...), from)
}
