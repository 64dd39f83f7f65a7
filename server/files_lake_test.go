package server_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/shoaldb/shoal/server"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

func TestManyFilesAreMatchedByNameAndWidened(t *testing.T) {
	c, _ := withFiles(t, map[string]string{
		"a.csv": "id,v,gap\n1,10,\n", "b.csv": "V,id,gap,more\n10.25,2,7,x\n", "c.csv": "",
		"a.json": `{"id":1,"v":1,"at":"2024-01-31"}`, "b.json": `[{"id":2,"v":"1","at":"2024-01-31T10:00:00","more":{"k":[]}}]`,
	})
	c.expect(`select id, v, gap + 1, more is null from read_csv('*.csv') order by 1`, "1|10||t; 2|10.25|8|f")
	c.expect(`select * from read_json('*.json') order by 1`, `1|1|2024-01-31 00:00:00|; 2|"1"|2024-01-31 10:00:00|{"k": []}`)
	c.expect(`copy (select 1 n, 10.5::numeric(3, 1) price, date '2024-01-31' "at", 0.1::float8 + 0.2::float8 f, array[1] l, 'x'::bytea raw) to 'a.parquet' (format parquet);
		copy (select 5000000000 n, 10.25::numeric(4, 2) price, timestamp '2024-01-31 10:00' "at", 9007199254740993 f, '{}'::jsonb l, true more) to 'b.parquet' (format parquet);
		copy (select 1 raw) to 'c.parquet' (format parquet)`, "")
	c.expect(`select n, price, at, f, l, more from read_parquet('[ab].parquet') order by 1`,
		"1|10.50|2024-01-31 00:00:00|0.30000000000000004|[1]|; 5000000000|10.25|2024-01-31 10:00:00|9007199254740993|{}|t")
	c.expect(`select from read_parquet('*.parquet')`, "42804")
	c.expect(`create table t (n bigint, more bool); copy t from '[ab].parquet' (format parquet); select * from t order by 1`, "1|; 5000000000|t")
	c.expect(`copy t from 'a.parquet' (format parquet)`, "42703")
}

func TestFoldersAreColumns(t *testing.T) {
	c, _ := withFiles(t, map[string]string{
		"lake/day=2024-01-31/town=New%20York/a.csv": "n\n1\n", "lake/day=2024-02-01/town=__HIVE_DEFAULT_PARTITION__/a.csv": "n,late\n2,x\n",
		"lake/_SUCCESS": "", "lake/_temporary/0/a.csv": "n\n9\n", "lake/day=2024-01-31/.a.csv.crc": "\x00",
		"both/n=1/a.csv": "n,s\n1,x\n", "both/n=2/a.csv": "n,s\n3,y\n",
	})
	c.expect(`select n, day + 1, town, filename from read_csv('lake', filename => true) order by 1`,
		"1|2024-02-01|New York|lake/day=2024-01-31/town=New%20York/a.csv; 2|2024-02-02||lake/day=2024-02-01/town=__HIVE_DEFAULT_PARTITION__/a.csv")
	c.expect(`select n, late from read_csv('lake/**/*.csv') f where f.day = '2024-01-31'`, "1|")
	c.expect(`select n from (select * from read_csv('lake/**')) where extract(month from day) = 2`, "2")
	c.expect(`select value from system.query_profile where query_id = last_query_id() and metric = 'files_pruned'`, "1")
	c.expect(`select day from read_csv('lake', hive_partitioning => false)`, "42703")
	c.expect(`select * from read_csv('both') where n = 1`, "1|x")
	c.expect(`select * from read_csv('both')`, "22P04")

	c.expect(`create table t (day date, n int, filename text); copy t from 'lake/day=2024-01-31' (format csv, header, filename); table t`,
		"2024-01-31|1|lake/day=2024-01-31/town=New%20York/a.csv")
	c.expect(`copy (select 1 a, 2 b) to 'both/n=1/a.json' (format json); create table docs (doc jsonb, n int); copy docs from 'both/*/*.json' (format json); table docs`, `{"a": 1, "b": 2}|1`)
	c.expect(`create table whole (n int, s text); copy whole from 'both/*/*.csv' (format csv, header); select sum(n) from whole`, "4")
	c.expect(`truncate t; copy (select 7 n) to 'lake/day=2024-02-01/a.parquet' (format parquet); copy t (day, n) from 'lake/**/*.parquet' (format parquet); select day, n from t`, "2024-02-01|7")
}

func TestAQueryOfOneDayOpensOnlyItsFiles(t *testing.T) {
	var mu sync.Mutex
	var opened []string
	seen := map[string]bool{}
	bucket := objecttest.NewBucket(t, func(w http.ResponseWriter, r *http.Request, bucket http.Handler) {
		if r.Header.Get("Range") != "" {
			mu.Lock()
			if id := r.Header.Get("Amz-Sdk-Invocation-Id"); !seen[id] { // a slow request is sent twice
				seen[id], opened = true, append(opened, r.URL.Path[strings.Index(r.URL.Path, "day="):])
			}
			mu.Unlock()
		}
		bucket.ServeHTTP(w, r)
	})
	c, objects := connect(t, start(t, server.Config{S3Endpoint: bucket.Endpoint}).URL()), bucket.Open()
	var content bytes.Buffer
	must(c.PgConn().CopyTo(t.Context(), &content, `copy (select 1 n) to stdout (format parquet)`))
	for day := range 100 {
		if err := objects.Put(t.Context(), fmt.Sprintf("day=%d/a.parquet", day), content.Bytes()); err != nil {
			t.Fatal(err)
		}
	}
	expectOpened := func(from, want string, requests int) {
		t.Helper()
		c.expect(`select sum(n * day) from `+fmt.Sprintf(from, "read_parquet('"+bucket.Location+"/**')"), want)
		mu.Lock()
		defer mu.Unlock()
		if len(opened) != requests || requests <= 2 && !slices.Equal(slices.Compact(opened), []string{"day=" + want + "/a.parquet"}) {
			t.Errorf("%s made %d requests: %.200s", from, len(opened), strings.Join(opened, " "))
		}
		opened = nil
	}
	expectOpened(`%s join (values (1)) v(n) using (n) where n > 0 and day = 42`, "42", 2)
	expectOpened(`%s`, "4950", 199)
	// The columns of every file are known by now.
	expectOpened(`(select * from %s) where day = 7`, "7", 1)
}

func TestCopyOfJSON(t *testing.T) {
	c, dir := withFiles(t, map[string]string{"in.json": `{"Sold_On":"2024-01-31","tags":[["a\"",null]],"n":"7","other":1}` + "\n" + `{"n":1.239,"doc":{"b":1}}`})
	c.expect(`create table t (n numeric(5, 2), "sold on" date, tags text[], doc json); copy t from 'in.json' (format json); copy (select * from t order by n) to 'out.json' (format json)`, "")
	const want = `{"n":1.24,"sold on":null,"tags":null,"doc":{"b":1}}` + "\n" + `{"n":7.00,"sold on":"2024-01-31","tags":[["a\"",null]],"doc":null}` + "\n"
	if got := string(must(os.ReadFile(filepath.Join(dir, "out.json")))); got != want {
		t.Errorf("the export is %s", got)
	}
	c.expect(`copy t from 'in.json' (format json, strict)`, "42804")
	c.expect(`create type pair as (a text, b int); create table pairs (doc pair); copy pairs from 'in.json' (format json); select doc::text from pairs order by 1`, "(,1); ")
	c.expect(`create table other (x int); copy other from 'in.json' (format json)`, "42703")
	c.expect(`create table docs (body jsonb); copy docs from 'in.json' (format json); select body->>'n' from docs order by 1`, "1.239; 7")
	c.expect(`copy docs to 'docs.json' (format json); copy docs from 'docs.json' (format json); select count(*), count(distinct body) from docs`, "4|2")
	c.expect(`select json->'other' from read_json('in.json', whole => true) order by 1`, "1; ")
}

func TestAKeyAfterTheSampleIsNeverDropped(t *testing.T) {
	c, _ := withFiles(t, map[string]string{"a.json": strings.Repeat(`{"n":1,"s":"`+strings.Repeat("x", 10_000)+`"}`+"\n", 120) + `{"n":1,"late":2}`})
	c.expect(`create table t as select * from read_json('a.json', sample_size => '4kB')`, "42804")
	c.expect(`select sum(n) from read_json('a.json', sample_size => '4kB')`, "121")
	c.expect(`select sum(late) from read_json('a.json', sample_size => '4kB', types => '{"late": "int"}')`, "2")
	c.expect(`select sum(late) from read_json('a.json', sample_size => 'all')`, "2")
}

func TestAnExportIsCompressedByItsName(t *testing.T) {
	c, dir := withFiles(t, nil)
	c.expect(`create table t (n int)`, "")
	for format, options := range map[string]string{"csv": "format csv, header", "json": "format json", "parquet": "format parquet"} {
		for ending, magic := range map[string]string{".gz": "\x1f\x8b", ".zst": "\x28\xb5\x2f\xfd"} {
			name := "out." + format + ending
			c.expect(fmt.Sprintf(`copy (select generate_series(1, 1000) n) to '%[1]s' (%[2]s); truncate t; copy t from '%[1]s' (%[2]s);
				select sum(n) from t join read_%[3]s('%[1]s') using (n)`, name, options, format), "500500")
			content := must(os.ReadFile(filepath.Join(dir, name)))
			if at := bytes.Index(content, []byte(magic)); at < 0 || (at == 0) == (format == "parquet") {
				t.Errorf("%s starts with %q", name, content[:8])
			}
		}
	}
	c.expect(`copy (select 1) to 'out.xlsx' (format xlsx)`, "0A000")
}

func TestAWorkbookIsASheet(t *testing.T) {
	book := excelize.NewFile()
	day := time.Date(2024, time.January, 31, 10, 30, 0, 0, time.UTC)
	for i, row := range [][]any{
		{"Sales"}, {}, {"Sold At", "Net", "Typed", "Kilos", "Note"}, {day, 1.234, "2,5", "1.255"}, {day, 0.1, "1.234,5", 86, "'); drop table t; --"},
	} {
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("B", i+2), &row); err != nil {
			t.Fatal(err)
		}
	}
	c, _ := withFiles(t, map[string]string{"a.xlsx": must(book.WriteToBuffer()).String()})
	const want = "2024-01-31 10:30:00|0.1|1234.5|86|'); drop table t; --; 2024-01-31 10:30:00|1.234|2.5|1255|"
	c.expect(`create table t as select * from read_xlsx('a.xlsx'); select * from t order by net`, want)
	c.expect(`select * from read_csv('a.xlsx', sheet => 'Sheet1') order by net`, want)
	c.expect(`truncate t; copy t from 'a.xlsx' (format xlsx); select * from t order by net`, want)
}
