package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

const documentsPerScale = 3_000_000

// writeDocuments writes events of five kinds as JSON Lines, in time order, at about 300 bytes each.
func writeDocuments(path string, rows int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, dice := bufio.NewWriterSize(file, 1<<20), rand.New(rand.NewPCG(3, 4))
	for id := range rows {
		_, _ = out.Write(appendDocument(out.AvailableBuffer(), id, dice)) // it keeps its error for Flush
	}
	return errors.Join(out.Flush(), file.Close())
}

func appendDocument(doc []byte, id int, dice *rand.Rand) []byte {
	add := func(format string, args ...any) { doc = fmt.Appendf(doc, format, args...) }
	oneOf := func(words string) string {
		all := strings.Fields(words)
		return all[dice.IntN(len(all))]
	}
	skewed := func(n int) int { return dice.IntN(1 + dice.IntN(n)) }
	list := func(key string, length int, element func()) {
		add(`,%q:[`, key)
		for i := range length {
			doc = append(doc, ","[:min(i, 1)]...)
			element()
		}
		add("]")
	}
	at, kind, user := time.Unix(1_704_067_200+int64(id), 0).UTC(), oneOf("view view view view click click search purchase purchase error"), skewed(200_000)
	add(`{"id":%d,"at":%q,"kind":%q,"session":"%012x"`, id, at.Format(time.RFC3339), kind, dice.Uint64()>>16)
	add(`,"user":{"id":%d,"plan":%q,"geo":{"country":"c%d","city":"city %d"}}`, user, oneOf("free free free pro team"), user%40, user%900)
	add(`,"device":{"os":%q,"version":%d,"mobile":%t}`, oneOf("android ios linux macos windows"), 10+dice.IntN(9), dice.IntN(2) == 0)
	list("tags", dice.IntN(4), func() { add(`"tag%d"`, skewed(50)) })
	switch kind {
	case "view", "click":
		add(`,"page":{"url":"https://shop.example/items/%d","ms":%d}`, skewed(100_000), 20+skewed(5000))
	case "search":
		add(`,"query":"%s %s","hits":%d`, oneOf("red cheap small used new"), oneOf("shoes lamp chair phone desk"), skewed(500))
	case "purchase":
		add(`,"amount":%d.%02d`, skewed(900), dice.IntN(100))
		list("items", 1+skewed(6), func() { add(`{"sku":"sku-%d","quantity":%d}`, skewed(5000), 1+dice.IntN(4)) })
	case "error":
		add(`,"code":%s,"message":"request failed after %d tries"`, oneOf(`404 500 503 "timeout" "reset" null`), 1+dice.IntN(5))
	}
	if dice.IntN(4) == 0 {
		add(`,"campaign":"campaign-%d"`, skewed(200))
	}
	if dice.IntN(200) == 0 {
		add(`,"flag_%d":%d`, dice.IntN(20), dice.IntN(1000))
	}
	return append(doc, "}\n"...)
}

// documentQuery is one question. In its text <user.id bigint> stands for a path and its type, which each engine spells in its own way.
type documentQuery struct {
	name, text string
	// These, unless empty, take the place of the text for one engine.
	duckDB, clickHouse string
	// frequent says that the table plain has a column for each of its paths, and it needs no more.
	frequent bool
}

var documentQueries = []documentQuery{
	{name: "group by a string", frequent: true, text: `SELECT <kind text>, count(*) FROM events GROUP BY 1 ORDER BY 1`},
	{name: "nested keys", frequent: true, text: `SELECT <user.geo.country text>, <device.os text>, count(*) FROM events WHERE <user.plan text> = 'pro' GROUP BY 1, 2 ORDER BY 1, 2`},
	{name: "sum of decimals", frequent: true, text: `SELECT <user.plan text>, round(sum(<amount numeric>), 2) FROM events WHERE <kind text> = 'purchase' GROUP BY 1 ORDER BY 1`},
	{name: "distinct users", frequent: true, text: `SELECT count(DISTINCT <user.id bigint>) FROM events`},
	{name: "top pages", frequent: true, text: `SELECT <page.url text>, count(*), max(<page.ms bigint>) FROM events WHERE <kind text> = 'view' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`},
	{name: "by month", frequent: true, text: `SELECT extract(month FROM <at timestamp>), count(*) FROM events WHERE <device.mobile boolean> GROUP BY 1 ORDER BY 1`},
	{name: "range of ids", frequent: true, text: `SELECT count(*), sum(<device.version bigint>) FROM events WHERE <id bigint> BETWEEN 100000 AND 120000`},
	{name: "slowest", frequent: true, text: `SELECT <id bigint>, <page.ms bigint> FROM events WHERE <page.ms bigint> > 0 ORDER BY 2 DESC, 1 LIMIT 10`},
	{name: "join", frequent: true, text: `SELECT region, count(*) FROM events JOIN countries ON <user.geo.country text> = country WHERE region < 2 GROUP BY 1 ORDER BY 1`},
	{name: "optional key", text: `SELECT count(*) FROM events WHERE doc ? 'campaign'`,
		duckDB:     `SELECT count(*) FROM events WHERE json_exists(doc, '$.campaign')`,
		clickHouse: `SELECT count(*) FROM events WHERE <campaign text> IS NOT NULL`},
	{name: "containment", text: `SELECT count(*) FROM events WHERE doc @> '{"kind": "click", "device": {"os": "ios", "version": 12}}'`,
		duckDB:     `SELECT count(*) FROM events WHERE <kind text> = 'click' AND <device.os text> = 'ios' AND <device.version bigint> = 12`,
		clickHouse: `SELECT count(*) FROM events WHERE <kind text> = 'click' AND <device.os text> = 'ios' AND <device.version bigint> = 12`},
	{name: "rare key", text: `SELECT count(<flag_7 bigint>), sum(<flag_7 bigint>) FROM events`},
	{name: "mixed type", text: `SELECT <code text>, count(*) FROM events WHERE <code text> IS NOT NULL GROUP BY 1 ORDER BY 1`,
		clickHouse: `SELECT doc.code::Nullable(String) AS c, count(*) FROM events WHERE c IS NOT NULL GROUP BY 1 ORDER BY 1`},
	{name: "first element", text: `SELECT doc->'tags'->>0, count(*) FROM events WHERE doc->'tags'->>0 IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5`,
		duckDB:     `SELECT doc->>'$.tags[0]' AS t, count(*) FROM events WHERE t IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5`,
		clickHouse: "SELECT doc.tags.:`Array(Nullable(String))`[1] AS t, count(*) FROM events WHERE t IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5"},
	{name: "array of objects",
		text:       `SELECT i->>'sku', sum((i->>'quantity')::bigint) FROM events, jsonb_array_elements(doc->'items') i GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`,
		duckDB:     `SELECT i->>'sku', sum((i->>'quantity')::bigint) FROM (SELECT unnest(doc->'$.items[*]') AS i FROM events) GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`,
		clickHouse: `SELECT s, sum(q) FROM events ARRAY JOIN doc.items[].sku.:String AS s, doc.items[].quantity.:Int64 AS q GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`},
	{name: "jsonpath", text: `SELECT count(*) FROM events WHERE doc @? '$.items[*] ? (@.quantity > 3)'`,
		duckDB:     `SELECT count(*) FROM events WHERE list_max((doc->>'$.items[*].quantity')::bigint[]) > 3`,
		clickHouse: `SELECT count(*) FROM events WHERE arrayExists(q -> q > 3, doc.items[].quantity.:Int64)`},
}

var pathMark = regexp.MustCompile(`<([\w.]+) (\w+)>`)

// spelled returns a query with each path as spell has it.
func spelled(text string, spell func(path, typ string) string) string {
	return pathMark.ReplaceAllStringFunc(text, func(mark string) string {
		parts := pathMark.FindStringSubmatch(mark)
		return spell(parts[1], parts[2])
	})
}

func inShoal(path, typ string) string {
	keys := strings.Split(path, ".")
	text := "doc"
	for _, key := range keys[:len(keys)-1] {
		text += "->" + literal(key)
	}
	return fmt.Sprintf("(%s->>%s)::%s", text, literal(keys[len(keys)-1]), typ)
}

func inColumns(path, _ string) string { return `"` + path + `"` }

func inDuckDB(path, typ string) string { return fmt.Sprintf("(doc->>'$.%s')::%s", path, typ) }

// inClickHouse reads the subcolumn of the type that ClickHouse infers, which is its fastest way.
func inClickHouse(path, typ string) string {
	return "doc." + path + ".:" + map[string]string{"text": "String", "bigint": "Int64", "numeric": "Float64", "boolean": "Bool", "timestamp": "DateTime"}[typ]
}

// plainColumns returns the select list of the table plain.
func plainColumns() string {
	var columns []string
	for _, q := range documentQueries {
		for _, mark := range pathMark.FindAllStringSubmatch(q.text, -1) {
			if column := inShoal(mark[1], mark[2]) + " AS " + inColumns(mark[1], ""); q.frequent && !slices.Contains(columns, column) {
				columns = append(columns, column)
			}
		}
	}
	return strings.Join(columns, ", ")
}
