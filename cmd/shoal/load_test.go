package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/shoaldb/shoal/server"
)

func TestLoad(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"first.csv":  "Report\n\nID;Sold On;Zip;Net\n1;31.01.2024;08001;1.234,50\n",
		"second.csv": "net,zip,sold_on,id\n2.25,75001,\"Feb 9, 2024\",2\n",
		"bad.csv":    "id,zip\n3,1\nfour,2\n",
		"vague.csv":  "id,sold on\n5,01/02/2024\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	node, err := server.Start(server.Config{Store: t.TempDir(), FilesDir: dir})
	if err != nil {
		t.Fatal(err)
	}
	defer node.Close()
	conn, err := pgx.Connect(t.Context(), node.URL())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	load := func(args, want string) {
		t.Helper()
		output, err := run(t.Context(), append([]string{"load", "--url", node.URL()}, strings.Fields(args)...)...)
		if err != nil {
			output = err.Error()
		}
		if !strings.Contains(output, want) {
			t.Fatalf("load %s says %q", args, output)
		}
	}
	load("first.csv --table sales --dry-run", "CREATE TABLE sales (\n    id bigint,\n    \"sold on\" date,\n    zip text,\n    net numeric\n);")
	load("first.csv bad.csv --table sales", `bad.csv, line 3: column "id"`)
	load("first.csv second.csv --table sales", "rows loaded into sales: 2")
	load("vague.csv --table sales", "--date-order")
	load("vague.csv --table sales --date-order dmy", ": 1")
	if _, err := conn.Exec(t.Context(), `copy sales to 'sales.parquet' (format parquet)`); err != nil {
		t.Fatal(err)
	}
	load("sales.parquet --table twin", ": 3")
	var rows string
	if err := conn.QueryRow(t.Context(), `select string_agg(twin::text, ' ' order by id) from twin`).Scan(&rows); err != nil ||
		rows != "(1,2024-01-31,08001,1234.50) (2,2024-02-09,75001,2.25) (5,2024-02-01,,)" {
		t.Errorf("got %s, %v", rows, err)
	}
}
