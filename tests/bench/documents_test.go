package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// readShreddedFiles runs the query that the format's page gives for that, on blocks of several shapes.
func (e engines) readShreddedFiles(store string) {
	e.must(writeDocuments(filepath.Join(e.dir, "events.jsonl"), 1000))
	e.must(e.shoal.drain(e.Context(), `CREATE TABLE events (doc jsonb) WITH (rows_per_block = 300); COPY events FROM 'events.jsonl' (FORMAT json);
		INSERT INTO events SELECT CASE WHEN n > 1 THEN jsonb_build_object('id', 'é"' || n) END FROM generate_series(1, 400) n`))
	e.must(e.shoal.drain(e.Context(), "OPTIMIZE TABLE events"))
	paths, err := e.shoal.rows(e.Context(), "SELECT DISTINCT path FROM system.blocks WHERE table_name = 'events'")
	e.must(err)
	var files []string
	for _, path := range paths {
		files = append(files, literal(filepath.Join(store, path[0].text)))
	}
	page, err := os.ReadFile("../../docs/storage-format.md")
	e.must(err)
	query := strings.Replace(regexp.MustCompile(`(?s)SELECT list_reduce.*?union_by_name = true\)\)`).FindString(string(page)), "…", strings.Join(files, ", "), 1)
	theirs, err := e.duck.rows(e.Context(), "SELECT doc::VARCHAR AS text FROM ("+query+") ORDER BY 1")
	e.must(err)
	var want []string
	for _, r := range theirs {
		want = append(want, r.String())
	}
	e.expect("SELECT doc::text FROM events ORDER BY 1", want...)
}
