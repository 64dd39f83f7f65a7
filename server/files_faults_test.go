package server_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/shoaldb/shoal/server"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

func TestATablesOwnFileIsReadWhereOnlySomeChunksAreCompressed(t *testing.T) {
	store := t.TempDir()
	c := connect(t, start(t, server.Config{Store: store, FilesDir: store}).URL())
	c.expect(`create table t (s text) with (rows_per_block = 4096);
		insert into t select case when g <= 4096 then repeat('abc', 20) || g else 'x' end from generate_series(1, 8192) g`, "")
	c.expect(`select count(*), count(distinct s), sum(length(s)) from read_parquet('data/*/*.parquet')`, "8192|4097|265133")
}

func TestALargeParquetFileIsLoadedFromTheClient(t *testing.T) {
	type row struct {
		N       int32  `parquet:"n"`
		Ballast []byte `parquet:"ballast,plain"`
	}
	content, output := io.Pipe()
	go func() {
		w, ballast := parquet.NewGenericWriter[row](output, parquet.MaxRowsPerRowGroup(8), parquet.SkipPageBounds("ballast"), parquet.DataPageStatistics(false)), make([]byte, 1<<20)
		var err error
		for n := int32(1); n <= 140 && err == nil; n++ {
			_, err = w.Write([]row{{n, ballast}})
		}
		output.CloseWithError(errors.Join(err, w.Close()))
	}()
	c := connect(t, start(t, server.Config{}).URL())
	c.expect(`create table t (n int)`, "")
	if _, err := c.PgConn().CopyFrom(t.Context(), content, `copy t from stdin (format parquet)`); err != nil {
		t.Fatal(err)
	}
	c.expect(`select count(*), sum(n) from t`, "140|9870")
}

func TestAFileThatIsReplacedOnS3FailsTheStatement(t *testing.T) {
	// The files are replaced before the read with which this reaches 0.
	var countdown, unconditional atomic.Int64
	var replace atomic.Pointer[func()]
	bucket := objecttest.NewBucket(t, func(w http.ResponseWriter, r *http.Request, bucket http.Handler) {
		if r.Header.Get("Range") != "" {
			if r.Header.Get("If-Match") == "" {
				unconditional.Add(1)
			}
			if countdown.Add(-1) == 0 {
				(*replace.Load())()
			}
		}
		bucket.ServeHTTP(w, r)
	})
	config := server.Config{Store: t.TempDir(), S3Endpoint: bucket.Endpoint}
	a, b, objects := start(t, config), start(t, config), bucket.Open()
	if err := errors.Join(a.AwaitCluster(t.Context(), 2), b.AwaitCluster(t.Context(), 2)); err != nil {
		t.Fatal(err)
	}
	c := connect(t, a.URL())
	c.expect(`create table t (n int)`, "")
	for format, options := range map[string]string{"csv": "format csv, header", "parquet": "format parquet"} {
		var versions [2][]byte
		for n := range versions {
			c.expect(fmt.Sprintf(`copy (select %d n) to '%s/version' (%s)`, n+1, bucket.Location, options), "")
			versions[n] = must(objects.Get(t.Context(), "version"))
		}
		put := func(version int) {
			if err := errors.Join(objects.Put(t.Context(), "a."+format, versions[version]), objects.Put(t.Context(), "b."+format, versions[version])); err != nil {
				t.Error(err)
			}
		}
		replace.Store(new(func() { put(1) }))
		query := fmt.Sprintf(`select sum(n) from read_%s('%s/*.%[1]s')`, format, bucket.Location)
		for _, sql := range []string{query, fmt.Sprintf(`copy t from '%s/*.%s' (%s)`, bucket.Location, format, options)} {
			for _, read := range []int64{1, 2} {
				put(0)
				countdown.Store(read)
				c.expect(sql, "55000")
			}
		}
		c.expect(fmt.Sprintf(`prepare %s_sum as %s; execute %[1]s_sum`, format, query), "4")
		put(0)
		c.expect(fmt.Sprintf(`execute %s_sum`, format), "2")
	}
	c.expect(`select count(*) from t`, "0")
	if unconditional.Load() > 0 {
		t.Errorf("%d reads had no If-Match", unconditional.Load())
	}
}

func TestALocalFileThatChangesFailsTheQuery(t *testing.T) {
	for name, change := range map[string]func(path string, content []byte) error{
		"rewritten": func(path string, content []byte) error { return os.WriteFile(path, content, 0o600) },
		"cut":       func(path string, _ []byte) error { return os.Truncate(path, 4) },
		"replaced": func(path string, content []byte) error {
			old := must(os.Stat(path)).ModTime()
			return errors.Join(os.WriteFile(path+"~", content, 0o600), os.Chtimes(path+"~", old, old), os.Rename(path+"~", path))
		},
	} {
		t.Run(name, func(t *testing.T) {
			content := "n\n" + strings.Repeat("1\n", 10)
			c, dir := withFiles(t, map[string]string{"a.csv": content, "b.csv": content})
			// The cursor has found the files, and does not read them until it has given these rows.
			c.expect(`begin; declare c cursor for select g::bigint from generate_series(1, 500000) g union all select n from read_csv('*.csv')`, "")
			if err := change(filepath.Join(dir, "b.csv"), bytes.ReplaceAll([]byte(content), []byte("1"), []byte("2"))); err != nil {
				t.Fatal(err)
			}
			c.expect(`move all in c`, "55000")
		})
	}
}
