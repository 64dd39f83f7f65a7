package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/shoaldb/shoal/server"
)

// loading is a node, and a working directory with some files.
type loading struct {
	*testing.T
	url  string
	conn *pgx.Conn
}

func startLoading(t *testing.T, files map[string]string) loading {
	dir := t.TempDir()
	t.Chdir(dir)
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	node, err := server.Start(server.Config{Store: t.TempDir(), FilesDir: dir})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = node.Close() })
	conn, err := pgx.Connect(t.Context(), node.URL())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return loading{t, node.URL(), conn}
}

// load fails the test unless the command's output or error has each of some phrases.
func (l loading) load(args string, phrases ...string) {
	l.Helper()
	output, err := run(l.Context(), append([]string{"load", "--url", l.url}, strings.Fields(args)...)...)
	if err != nil {
		output = err.Error()
	}
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			l.Fatalf("load %s says %q, without %q", args, output, phrase)
		}
	}
}

func (l loading) execute(sql string) {
	l.Helper()
	if _, err := l.conn.Exec(l.Context(), sql); err != nil {
		l.Fatal(err)
	}
}

func (l loading) expect(relation, want string) {
	l.Helper()
	var rows string
	if err := l.conn.QueryRow(l.Context(), `select string_agg(r::text, ' ' order by r::text) from `+relation+` r`).Scan(&rows); err != nil || rows != want {
		l.Errorf("%s has %s, %v", relation, rows, err)
	}
}

func TestLoad(t *testing.T) {
	l := startLoading(t, map[string]string{
		"first.csv":  "Report\n\nID;Sold On;Zip;Net\n1;31.01.2024;08001;1.234,50\n",
		"second.csv": "net,zip,sold_on,id\n2.25,75001,\"Feb 9, 2024\",2\n",
		"bad.csv":    "id,zip\n3,1\nfour,2\n",
		"vague.csv":  "id,sold on\n5,01/02/2024\n",
		"bare":       "6,2024-03-01,1,2\n",
		"wide.csv":   "PARENT,id\nx,7\n",
	})
	l.load("first.csv --table sales --dry-run", "CREATE TABLE sales (\n    id bigint,\n    \"sold on\" date,\n    zip text,\n    net numeric\n);")
	l.load("first.csv second.csv --table sales", "rows loaded into sales: 2", "first.csv: skipped 1 row above the table", "first.csv: the header is line 3",
		`"1.234,50" is read as 1234.50`, "net numeric")
	l.load("second.csv bad.csv --table sales", `bad.csv, line 3: column "id"`)
	l.load("vague.csv --table sales", "For 2024-02-01, give the option --date-order dmy")
	l.load("vague.csv --table sales --date-order dmy", "sales: 1", `left to the default: "zip", "net"`)
	l.load("bare --table sales", "there is no header")
	l.load("wide.csv --table sales", `no column "parent"`, "--columns")
	l.load("wide.csv --table sales --columns id", "sales: 1")
	l.execute(`copy sales to 'sales.parquet' (format parquet)`)
	l.load("sales.parquet --table twin", "twin: 5")
	l.expect("twin", "(1,2024-01-31,08001,1234.50) (2,2024-02-09,75001,2.25) (5,2024-02-01,,) (6,2024-03-01,1,2) (7,,,)")
}

func TestLoadNarrowsNothing(t *testing.T) {
	l := startLoading(t, map[string]string{"time.csv": "day,price\n2024-01-31 10:00,1\n", "price.json": `{"price":10.25}`})
	l.execute(`copy (select 10.5::numeric(3, 1) price, date '2024-01-31' "day") to 'a.parquet' (format parquet);
		copy (select 10.25::numeric(4, 2) price, timestamp '2024-01-31 10:00' "day", 1 more) to 'b.parquet' (format parquet)`)
	l.load("*.parquet --table wide", `a.parquet: not in the file, and so null: "more"`)
	l.expect("wide", `(10.25,"2024-01-31 10:00:00",1) (10.50,"2024-01-31 00:00:00",)`)
	l.load("a.parquet --table narrow", "narrow: 1")
	l.load("b.parquet --table narrow --columns price", "10.25 would be rounded")
	l.load("time.csv --table narrow", "10:00:00 would be rounded")
	l.load("price.json --table narrow", "10.25 would be rounded")
	l.load(`b.parquet --table narrow --columns price --types {"price":"numeric(3,1)"}`, "narrow: 1")
	l.expect("narrow", "(10.3,) (10.5,2024-01-31)")
}

func TestLoadFolders(t *testing.T) {
	l := startLoading(t, map[string]string{"lake/month=01/a.json": `{"n":1}`, "lake/month=12/a.json": `{"n":2}`, "lake/month=12/b.json": "", "lake/_SUCCESS": ""})
	l.load("lake --table t --filename", "t: 2")
	l.expect("t", "(1,1,lake/month=01/a.json) (2,12,lake/month=12/a.json)")
	l.execute(`create table dated (month text, n int); create table plain (n int)`)
	l.load("lake/**/a.json --table dated", "dated: 2")
	l.expect("dated", "(01,1) (12,2)")
	l.load("lake --table plain", "plain: 2", `left out the folders of "month"`)
}

func TestLoadJSON(t *testing.T) {
	l := startLoading(t, map[string]string{
		"late.jsonl": strings.Repeat(`{"n":1,"s":"`+strings.Repeat("x", 10_000)+`"}`+"\n", 450) + `{"n":0.5,"late":[1]}`,
		"array":      "[\n {\"n\": \"2\"}\n]",
		"cut.jsonl":  "{\"n\":1}\n{\"n\":\n",
	})
	l.load("late.jsonl --table t", "t: 451")
	l.load("array --table t", "t: 1")
	l.load("cut.jsonl --table t", "cut.jsonl, line 2: ")
	l.expect("(select sum(n), count(late) from t)", "(452.5,1)")
	l.execute(`create table docs (doc jsonb); create table numbered (id serial, doc jsonb)`)
	l.load("array --table docs", `whole into "doc"`)
	l.load("array --table numbered --whole", "numbered: 1")
	l.expect("(select id, doc->>'n' from docs join numbered using (doc))", "(1,2)")
}
