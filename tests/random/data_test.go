package random_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// kind is a family of types whose values mix freely.
type kind int

const (
	integer kind = iota
	decimal
	float
	text
	date
	boolean
)

// Few values, so that keys meet. The floats add exactly, so the order of a sum cannot show.
var kinds = [...]struct {
	types    []string
	literals []string
}{
	integer: {[]string{"bigint", "int", "smallint"}, []string{"0", "1", "1", "2", "2", "3", "4", "7", "-1", "-5", "100"}},
	decimal: {[]string{"numeric", "numeric(9,2)", "numeric(30,4)"}, []string{"0.0", "1.0", "1.50", "2.00", "-0.25", "3.125", "99.99"}},
	float:   {[]string{"float8"}, []string{"0::float8", "0.5::float8", "2::float8", "-1.25::float8", "'NaN'::float8"}},
	text:    {[]string{"text", "varchar(40)"}, []string{"''", "'a'", "'ab'", "'B'", "'b '", "'é'", "'a string longer than sixteen'", "'a string longer than that'"}},
	date:    {[]string{"date"}, []string{"date '2024-02-28'", "date '2024-02-29'", "date '2024-03-01'", "date '1969-12-31'"}},
	boolean: {[]string{"boolean"}, []string{"true", "false"}},
}

type column struct {
	name string
	kind kind
}

type table struct {
	name    string
	columns []column
}

// generator makes tables, and queries of them that have exactly one right answer.
type generator struct {
	*rand.Rand
	tables []table // with the CTEs in sight
	names  int
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) anyKind() kind {
	return pick(g, integer, integer, integer, decimal, float, text, text, date, boolean)
}

// createTables returns the statements that make the tables.
func (g *generator) createTables() (statements []string) {
	for _, rows := range []int{0, 5, 11, 17, 30} {
		t := table{name: g.name("t"), columns: []column{
			{"id", integer}, {"i", integer}, {"j", integer}, {"n", decimal}, {"f", float}, {"s", text}, {"d", date}, {"b", boolean},
		}}
		definitions := []string{"id int NOT NULL"}
		for _, c := range t.columns[1:] {
			definitions = append(definitions, c.name+" "+pick(g, kinds[c.kind].types...))
		}
		statements = append(statements, fmt.Sprintf("CREATE TABLE %s (%s) /*shoal %s */", t.name, strings.Join(definitions, ", "), g.layout()))
		if g.tables = append(g.tables, t); rows > 0 {
			statements = append(statements, g.insert(t, rows))
			g.tables = append(g.tables, t, t, t, t) // likelier than the empty one
		}
	}
	return statements
}

// layout chooses among few keys and counts, so that tables often match and often nearly do.
func (g *generator) layout() string {
	distribution := ""
	if g.chance(80) {
		distribution = fmt.Sprintf("DISTRIBUTED BY (%s) BUCKETS %d", pick(g, "i", "i", "i", "j", "id", "i, j", "j, i", "s", "n"), pick(g, 4, 4, 4, 7))
	}
	if g.chance(30) {
		return fmt.Sprintf("PARTITION BY LIST (%s) %s WITH (auto_partition = true)", pick(g, "d", "b", "j", "b, d"), distribution)
	}
	return distribution
}

func (g *generator) insert(t table, count int) string {
	rows := make([]string, count)
	for i := range rows {
		rows[i] = fmt.Sprint(i)
	}
	for _, c := range t.columns[1:] {
		nulls := pick(g, 0, 15, 50)
		for i := range rows {
			if g.chance(nulls) {
				rows[i] += ", NULL"
			} else {
				rows[i] += ", " + pick(g, kinds[c.kind].literals...)
			}
		}
	}
	return fmt.Sprintf("INSERT INTO %s VALUES (%s)", t.name, strings.Join(rows, "), ("))
}
