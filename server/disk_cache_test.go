package server_test

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shoaldb/shoal/server"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

func TestTheDiskCacheIsWarmAfterARestart(t *testing.T) {
	var reads atomic.Int64
	var garbling atomic.Bool
	bucket := objecttest.NewBucket(t, func(w http.ResponseWriter, r *http.Request, bucket http.Handler) {
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/data/") {
			reads.Add(1)
			time.Sleep(3 * time.Millisecond) // so that scans read ahead
		}
		if !garbling.Load() || r.Header.Get("Range") == "" {
			bucket.ServeHTTP(w, r)
			return
		}
		reply := httptest.NewRecorder()
		bucket.ServeHTTP(reply, r)
		w.Header().Set("Content-Range", reply.Header().Get("Content-Range"))
		_, _ = w.Write(make([]byte, reply.Body.Len()))
	})
	config := server.Config{Store: bucket.Location, S3Endpoint: bucket.Endpoint, CacheDir: t.TempDir()}
	// onNewNode returns how many reads of data a statement makes.
	onNewNode := func(sql, want string) int64 {
		t.Helper()
		node := start(t, config)
		defer node.Close()
		reads.Store(0)
		connect(t, node.URL()).expect(sql, want)
		return reads.Load()
	}
	onNewNode(`create table t with (rows_per_block = 2000) as select n, n % 10 m, 'v' || n s from generate_series(1, 20000) n`, "")
	const query, want = `select sum(n) || max(s) from t where m > 0`, "180000000v9999"

	garbling.Store(true)
	onNewNode(query, "XX001")
	garbling.Store(false)
	if cold, warm := onNewNode(query, want), onNewNode(query, want); cold == 0 || warm != 0 {
		t.Errorf("%d reads, and %d after a restart", cold, warm)
	}

	err := filepath.WalkDir(config.CacheDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			err = os.WriteFile(path, make([]byte, must(entry.Info()).Size()), 0o600)
		}
		return err
	})
	if damaged, mended := onNewNode(query, want), onNewNode(query, want); err != nil || damaged == 0 || mended != 0 {
		t.Errorf("%d reads with a damaged cache, and then %d: %v", damaged, mended, err)
	}

	config.CacheLimit = server.NoDiskCache
	if onNewNode(query, want) == 0 {
		t.Error("the cache was used though it is off")
	}
}
