// Package stored_test opens stores that earlier versions wrote. A folder of testdata is one
// such store, with queries and their answers, and is never changed once it has been released.
package stored_test

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shoaldb/shoal/server"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/cache"
	"github.com/shoaldb/shoal/storage/gc"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/txn"
)

var create = flag.String("create", "", "write the store and answers of this `folder` of testdata, from its build.sql and queries.sql")

// checkpointHere is the line of build.sql at which a checkpoint is written. If cleanUpHere follows it, the history so far is given up too.
const (
	checkpointHere = "-- checkpoint\n"
	cleanUpHere    = "-- clean up\n"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path ...string) string {
	content, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(content)
}

// play runs a script on a node of its own, and returns each statement followed by its rows or its error's code.
func play(t *testing.T, store, script string) string {
	node, err := server.Start(server.Config{Store: store, TempDir: t.TempDir(), MemoryLimit: 1 << 30})
	check(t, err)
	defer func() { check(t, node.Close()) }()
	conn, err := pgconn.Connect(t.Context(), node.URL()+"?TimeZone=UTC")
	check(t, err)
	defer conn.Close(t.Context())
	var transcript strings.Builder
	for statement := range strings.SplitAfterSeq(script, ";\n") {
		transcript.WriteString(statement)
		results, err := conn.Exec(t.Context(), statement).ReadAll()
		if refusal, refused := errors.AsType[*pgconn.PgError](err); refused {
			t.Log(statement, refusal)
			transcript.WriteString("! " + refusal.Code + "\n")
			continue
		}
		check(t, err)
		for _, result := range results {
			for _, row := range result.Rows {
				transcript.WriteString(spell(row))
			}
		}
	}
	return transcript.String()
}

func spell(row [][]byte) string {
	texts := make([]string, len(row))
	for i, value := range row {
		texts[i] = string(value)
		if value == nil {
			texts[i] = "NULL"
		}
	}
	return "> " + strings.Join(texts, " | ") + "\n"
}

func createFixture(t *testing.T, folder string) {
	built := t.TempDir()
	before, after, _ := strings.Cut(read(t, folder, "build.sql"), checkpointHere)
	transcript := play(t, built, before)
	store, err := object.OpenDir(built)
	check(t, err)
	manager, err := txn.Open(t.Context(), store)
	check(t, err)
	check(t, manager.Checkpoint(t.Context()))
	if strings.HasPrefix(after, cleanUpHere) {
		_, err = gc.New(manager, block.NewReader(store, cache.New(memory.NewBudget(1<<30)))).Collect(t.Context(), 0)
		check(t, err)
	}
	manager.Close()
	transcript += play(t, built, after)
	if strings.Contains(transcript, "\n! ") {
		t.Fatal("a statement of build.sql failed")
	}
	for _, private := range []string{"secrets", "nodes", "history", ".staging"} {
		check(t, os.RemoveAll(filepath.Join(built, private)))
	}
	check(t, os.CopyFS(filepath.Join(folder, "store"), os.DirFS(built)))
	check(t, os.WriteFile(filepath.Join(folder, "answers.txt"), []byte(play(t, built, read(t, folder, "queries.sql"))), 0o666))
}

func TestEarlierStoresGiveTheSameAnswers(t *testing.T) {
	if *create != "" {
		createFixture(t, filepath.Join("testdata", *create))
	}
	stores, err := filepath.Glob("testdata/*/store")
	check(t, err)
	if len(stores) == 0 {
		t.Fatal("there are no stores")
	}
	for _, original := range stores {
		starts := []string{"checkpoint", "log"}
		if strings.Contains(read(t, original, "../build.sql"), cleanUpHere) {
			starts = starts[:1]
		}
		for _, start := range starts {
			t.Run(filepath.Base(filepath.Dir(original))+"/"+start, func(t *testing.T) {
				store := t.TempDir()
				check(t, os.CopyFS(store, os.DirFS(original)))
				if start == "log" {
					check(t, os.RemoveAll(filepath.Join(store, "checkpoints")))
				}
				if got := play(t, store, read(t, original, "../queries.sql")); got != read(t, original, "../answers.txt") {
					t.Errorf("these differ from answers.txt:\n%s", got)
				}
			})
		}
	}
}
