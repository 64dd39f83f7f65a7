package sql_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shoaldb/shoal/tests/rig"
)

var (
	growthRows    = flag.Int("growth-rows", 100_000, "rows of BenchmarkGrowth's smaller events table")
	growthVariant = flag.String("growth-variant", "defaults", "whose nodes and settings BenchmarkGrowth takes")
)

// growthTables has a tenth as many rates and ranges as events, half of which have one account. One range covers all the others.
const growthTables = `
	CREATE TABLE events AS SELECT i AS id, (i::bigint * 7919 % $n)::int AS at, CASE WHEN i % 2 = 0 THEN 0 ELSE i END AS account,
		nullif(i % 1000, i % 7 * 100) AS a, CASE WHEN i % 5 > 0 THEN i END AS b, '10.0.0.0'::inet + i AS ip FROM generate_series(1, $n) i;
	CREATE TABLE rates AS SELECT i AS id, i * 10 AS at, i % 2 AS account, i % 97 AS rate, nullif(i % 1000, 5) AS a, i * 3 AS b FROM generate_series(1, $n / 10) i;
	CREATE TABLE ranges AS SELECT i AS id, i * 10 AS low, nullif(i * 10 + 10, 10) AS high, int4range(i * 10, nullif(i * 10 + 10, 10)) AS span,
		set_masklen('10.0.0.0'::inet + i * 8, 29)::cidr AS net FROM generate_series(0, $n / 10) i`

// growthQueries would each take a hundred times as long on ten times the rows, if they tried every pair.
var growthQueries = []struct{ name, text string }{
	{"latest/lateral", "SELECT sum(rate) FROM events e LEFT JOIN LATERAL (SELECT rate FROM rates WHERE at <= e.at ORDER BY at DESC LIMIT 1) r ON true"},
	{"latest/scalar", "SELECT sum((SELECT rate FROM rates WHERE at <= e.at ORDER BY at DESC LIMIT 1)) FROM events e"},
	{"latest/hot_key", "SELECT sum((SELECT rate FROM rates WHERE account = e.account AND at > e.at ORDER BY at, id LIMIT 1)) FROM events e"},
	{"latest/max", "SELECT sum(rate) FROM events e JOIN rates r ON r.at = (SELECT max(at) FROM rates WHERE at <= e.at)"},
	{"latest/distinct_on", "SELECT sum(rate) FROM (SELECT DISTINCT ON (e.id) rate FROM events e JOIN rates r ON r.at <= e.at ORDER BY e.id, r.at DESC) s"},
	{"range/join", "SELECT sum(r.id) FROM events e LEFT JOIN ranges r ON e.at >= low AND (e.at < high OR high IS NULL)"},
	{"range/scalar", "SELECT sum((SELECT id FROM ranges WHERE e.at >= low AND e.at < high)) FROM events e"},
	{"range/first", "SELECT sum((SELECT id FROM ranges WHERE e.at BETWEEN low AND high ORDER BY low DESC LIMIT 1)) FROM events e"},
	{"range/contains", "SELECT sum(r.id) FROM events e JOIN ranges r ON span @> e.at"},
	{"range/network", "SELECT sum(r.id) FROM events e JOIN ranges r ON ip <<= net"},
	{"array/subquery", "SELECT count(*) FROM events WHERE at = ANY (ARRAY(SELECT b FROM rates))"},
	{"array/aggregate", "SELECT count(*) FROM events WHERE at <> ALL ((SELECT array_agg(b) FROM rates)::int[])"},
	{"list/in", "SELECT count(*) FROM events WHERE (a, b) IN ($pairs)"},
	{"list/not_in", "SELECT count(*) FROM events WHERE (a, b) NOT IN ($pairs)"},
	{"or/inner", "SELECT count(*) FROM events e JOIN rates r ON e.at = r.at OR e.b = r.b"},
	{"or/left", "SELECT count(r.id) FROM events e LEFT JOIN rates r ON e.id IN (r.at, r.b)"},
	{"or/exists", "SELECT count(*) FROM events e WHERE NOT EXISTS (SELECT FROM rates r WHERE e.at = r.at OR e.b = r.b)"},
	{"not_in", "SELECT count(*) FROM events WHERE (a, b) NOT IN (SELECT a, b FROM rates)"},
	{"hot_key/later", "SELECT count(*) FROM events a WHERE NOT EXISTS (SELECT FROM events b WHERE b.account = a.account AND b.id > a.id)"},
	{"hot_key/few_outer", "SELECT count(*) FROM rates a WHERE EXISTS (SELECT FROM events b WHERE b.account = a.account AND b.id > a.at)"},
	{"hot_key/left_join", "SELECT count(*) FROM events a LEFT JOIN events b ON b.account = a.account AND b.id > a.id WHERE b.id IS NULL"},
	{"hot_key/count", "SELECT count(*), sum(b.at::bigint) FROM events a JOIN events b USING (account)"},
}

// BenchmarkGrowth reports how many times longer each statement takes on ten times the rows, or the columns.
func BenchmarkGrowth(b *testing.B) {
	var variant rig.Variant
	for _, v := range rig.Matrix {
		if v.Name == *growthVariant {
			variant = rig.Variant{Name: v.Name, Nodes: v.Nodes, Settings: v.Settings}
		}
	}
	clusters := rig.Start(b, []rig.Variant{variant})
	sizes, sessions := [2]int{*growthRows, 10 * *growthRows}, [2]*rig.Session{clusters.Connect(b, variant), clusters.Connect(b, variant)}
	for i, rows := range sizes {
		for statement := range strings.SplitSeq(strings.ReplaceAll(growthTables, "$n", fmt.Sprint(rows)), ";") {
			sessions[i].Must(b, statement)
		}
	}
	compare := func(name string, statement func(size int) string) {
		b.Run(name, func(b *testing.B) {
			best := [2]time.Duration{time.Hour, time.Hour}
			for b.Loop() {
				for i, session := range sessions {
					text, start := statement(i), time.Now()
					session.Must(b, text)
					best[i] = min(best[i], time.Since(start))
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(best[1].Seconds()*1000, "ms")
			b.ReportMetric(best[1].Seconds()/best[0].Seconds(), "growth")
		})
	}
	for _, q := range growthQueries {
		compare(q.name, func(size int) string {
			return strings.Replace(q.text, "$pairs", listOf(sizes[size]/100, "(%[1]d, %[1]d)"), 1)
		})
	}
	widths := [2]int{160, 1600}
	for i, session := range sessions {
		session.Must(b, "CREATE TABLE wide AS SELECT "+listOf(widths[i], "i + %[1]d AS c%[1]d")+" FROM generate_series(1, 2000) i")
	}
	for _, q := range wideStatements {
		compare("wide/"+q.name, func(size int) string { return strings.Replace(q.text, "$each", listOf(widths[size], q.each), 1) })
	}
}

var wideStatements = []struct{ name, text, each string }{
	{"create", "BEGIN; CREATE TABLE wider ($each); ROLLBACK", "c%d int"},
	{"select", "SELECT * FROM wide WHERE c1 = 7", "%d"},
	{"columns", "SELECT $each FROM wide WHERE c1 = 7", "c%d + 1"},
	{"sum", "SELECT $each FROM wide", "sum(c%d)"},
	{"join", "SELECT a.* FROM wide a JOIN wide b USING (c1) WHERE b.c2 < 9 ORDER BY a.c3", "%d"},
	{"distinct", "SELECT DISTINCT * FROM wide WHERE c1 < 9", "%d"},
	{"insert", "BEGIN; INSERT INTO wide VALUES ($each); ROLLBACK", "%d"},
	{"copy", "BEGIN; INSERT INTO wide SELECT * FROM wide; ROLLBACK", "%d"},
	{"update", "BEGIN; UPDATE wide SET $each WHERE c1 = 7; ROLLBACK", "c%d = 0"},
}

// listOf formats the numbers from 1 to n, with commas between them.
func listOf(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i+1)
	}
	return strings.Join(items, ", ")
}
