package server_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/server"
)

func withFiles(t *testing.T, files map[string]string) (c client, dir string) {
	dir = t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return connect(t, start(t, server.Config{FilesDir: dir}).URL()), dir
}

func TestReadCSVMatchesFilesByName(t *testing.T) {
	c, _ := withFiles(t, map[string]string{"a.csv": "id,zip\n1,08001\n", "b.csv": "ZIP;Id\r\n75001;2\r\n", "c.txt": "id,zip\nx,1\n"})
	c.expect(`select id + 1, zip from read_csv('*.csv') order by 1`, "2|08001; 3|75001")
	c.expect(`select z from read_csv('a.csv', types => '{"zip": "int"}', header => true) f(i, z)`, "8001")
	c.expect(`select id from read_csv('*') order by 1`, "1; 2; x")
	c.expect(`select * from read_csv('a.csv', headers => true)`, "42601")
	c.expect(`select * from read_csv('none*')`, "58P01")
}

func TestPathsStayInTheFilesDirectory(t *testing.T) {
	c, dir := withFiles(t, map[string]string{"in.csv": "a\n1\n"})
	outside := filepath.Join(t.TempDir(), "secret.csv")
	if err := errors.Join(os.WriteFile(outside, []byte("a\n1\n"), 0o600), os.Symlink(filepath.Dir(outside), filepath.Join(dir, "link"))); err != nil {
		t.Fatal(err)
	}
	c.expect(fmt.Sprintf(`select a from read_csv('%s/in.csv')`, dir), "1")
	for path, want := range map[string]string{outside: "42501", must(filepath.Rel(dir, outside)): "42501", "link/secret.csv": "58P01"} {
		c.expect(fmt.Sprintf(`select a from read_csv('%s')`, path), want)
	}
	c.expect(`copy (select 2) to 'link/secret.csv'`, "58030")
	connect(t, start(t, server.Config{}).URL()).expect(`copy (select 1) to 'out.csv'`, "42501")
}

func TestALoadShowsItsProgressOnEveryNode(t *testing.T) {
	a, b := startPair(t, t.TempDir())
	loader, watcher := connect(t, a.URL()), connect(t, b.URL())
	loader.expect(`create table t (n int) with (rows_per_block = 1000)`, "")
	rows, input := io.Pipe()
	done := make(chan error)
	go func() {
		_, err := loader.PgConn().CopyFrom(t.Context(), rows, "copy t from stdin")
		done <- err
	}()
	must(io.WriteString(input, strings.Repeat("1234567\n", 50_000)))
	const progress = `select relid::regclass, type, bytes_processed, tuples_processed > 0 from pg_stat_progress_copy`
	watcher.await(progress, "t|PIPE|400000|t")
	if err := errors.Join(input.Close(), <-done); err != nil {
		t.Fatal(err)
	}
	watcher.expect(progress, "")
}

func TestAFailedExportLeavesTheOldFile(t *testing.T) {
	c, dir := withFiles(t, map[string]string{"out.csv": "old"})
	c.expect(`copy (select 1 / (5000 - i) from generate_series(1, 5000) i) to 'out.csv'`, "22012")
	if entries := must(os.ReadDir(dir)); len(entries) != 1 || string(must(os.ReadFile(filepath.Join(dir, "out.csv")))) != "old" {
		t.Errorf("the folder has %v", entries)
	}
}

func TestADamagedParquetFileLoadsNothing(t *testing.T) {
	c, dir := withFiles(t, nil)
	c.expect(`create table t as select i, md5(i::text) s from generate_series(1, 5000) i; copy t to 'good' (format parquet)`, "")
	good := must(os.ReadFile(filepath.Join(dir, "good")))
	flipped := bytes.Clone(good)
	flipped[len(good)/2] ^= 1
	for _, content := range [][]byte{good[:len(good)/2], flipped, nil, []byte("PAR1\xff\xff\xff\x7fPAR1")} {
		if err := os.WriteFile(filepath.Join(dir, "bad"), content, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := c.Exec(t.Context(), `copy t from 'bad' (format parquet)`); err == nil || sqlState(err) != "22P04" || !strings.Contains(err.Error(), "bad") {
			t.Errorf("%d bytes: %v", len(content), err)
		}
	}
	c.expect(`select count(*) from t`, "5000")
}

func TestFilesOnS3AreSharedOutAndPruned(t *testing.T) {
	c, location := startPairWithBucket(t)
	for part, columns := range []string{"i, f", "f, i", "i, f", "f, i"} {
		rows := fmt.Sprintf(`(select %s from (select i, (case i when 5 then 'NaN' else 1.0 end)::float8 f from generate_series(%d, %d) i))`, columns, part*100+1, part*100+100)
		c.expect(fmt.Sprintf(`copy %[1]s to '%[2]s/%[3]d.parquet' (format parquet); copy %[1]s to '%[2]s/%[3]d.csv' (format csv, header)`, rows, location, part), "")
	}
	const work = `select count(distinct node), sum(value) from system.query_profile where query_id = last_query_id() and operator = 'Scan' and metric = '%s' and value > 0`
	for _, call := range []string{"read_parquet('%s/*.parquet')", "read_csv('%s/*.csv')"} {
		c.expect(`select sum(i) from `+fmt.Sprintf(call, location), "80200")
		c.expect(fmt.Sprintf(work, "rows_out"), "2|400")
	}
	c.expect(fmt.Sprintf(`select i from read_parquet('%s/*.parquet') where f > 1 and i < 150`, location), "5")
	c.expect(fmt.Sprintf(work, "blocks_pruned"), "2|2")
}
