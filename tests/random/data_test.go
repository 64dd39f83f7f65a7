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
	stamp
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
	stamp:   {[]string{"timestamp"}, []string{"timestamp '2024-02-29'", "timestamp '2024-02-29 12:30:00.5'", "timestamp '2024-03-01'", "timestamp '1969-12-31 23:59:59'"}},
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
	// divides makes some expressions divide by a value that may be zero.
	divides bool
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) anyKind() kind {
	return pick(g, integer, integer, integer, decimal, float, text, text, date, stamp, boolean)
}

// createTables returns the statements that make the tables, which have up to largest rows.
func (g *generator) createTables(largest int) (statements []string) {
	for _, rows := range []int{0, 5, 11, largest/2 + 2, largest} {
		t := table{name: g.name("t"), columns: []column{
			{"id", integer}, {"i", integer}, {"j", integer}, {"n", decimal}, {"f", float}, {"s", text}, {"d", date}, {"t", stamp}, {"b", boolean},
		}}
		definitions := []string{"id int NOT NULL"}
		for _, c := range t.columns[1:] {
			definitions = append(definitions, c.name+" "+pick(g, kinds[c.kind].types...))
		}
		statements = append(statements, fmt.Sprintf("CREATE TABLE %s (%s) /*shoal %s */", t.name, strings.Join(definitions, ", "), g.layout(rows)))
		g.tables = append(g.tables, t)
		if rows > 0 {
			statements = append(statements, g.insert(t, rows))
			g.tables = append(g.tables, t, t, t, t) // likelier than the empty one
		}
	}
	return statements
}

// layout chooses among few keys and counts, so that tables often match and often nearly do.
func (g *generator) layout(rows int) string {
	var clauses, options []string
	if g.chance(30) {
		clauses = append(clauses, "PARTITION BY LIST ("+pick(g, "d", "b", "j", "b, d")+")")
		options = append(options, "auto_partition = true")
	}
	if g.chance(80) {
		keys := pick(g, "i", "i", "i", "j", "id", "i, j", "j, i", "s", "n")
		clauses = append(clauses, fmt.Sprintf("DISTRIBUTED BY (%s) BUCKETS %d", keys, pick(g, 4, 4, 4, 7)))
	}
	if rows > smallTable {
		options = append(options, fmt.Sprint("rows_per_block = ", rows/pick(g, 1, 2, 7)))
	}
	if len(options) > 0 {
		clauses = append(clauses, "WITH ("+strings.Join(options, ", ")+")")
	}
	return strings.Join(clauses, " ")
}

// A larger table has larger blocks than the matrix would give it, and more distinct values.
const smallTable = 100

// spreadValues spell a number as a value of each kind. Partition keys are not among them.
var spreadValues = map[string]string{
	"i": "%d - 10",
	"n": "%d * 0.125",
	"f": "%d * 0.25",
	"s": "'a string longer than ' || %d",
	"t": "timestamp '2024-02-20' + %d * interval '1 hour'",
}

func (g *generator) insert(t table, count int) string {
	rows := make([]string, count)
	for i := range rows {
		rows[i] = fmt.Sprint(i)
	}
	for _, c := range t.columns[1:] {
		nulls, spread, ascending := pick(g, 0, 15, 50), spreadValues[c.name], g.chance(30)
		for i := range rows {
			switch {
			case g.chance(nulls):
				rows[i] += ", NULL"
			case count <= smallTable || spread == "" || !ascending && g.chance(2):
				rows[i] += ", " + pick(g, kinds[c.kind].literals...)
			case ascending:
				rows[i] += ", " + fmt.Sprintf(spread, i/3)
			default:
				rows[i] += ", " + fmt.Sprintf(spread, g.IntN(count/2))
			}
		}
	}
	return fmt.Sprintf("INSERT INTO %s VALUES (%s)", t.name, strings.Join(rows, "), ("))
}
