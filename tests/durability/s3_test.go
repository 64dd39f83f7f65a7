package durability_test

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shoaldb/shoal/server"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/tests/rig"
)

func TestADistantAndUnreliableBucket(t *testing.T) {
	var requests, reads, reading, mostAtOnce atomic.Int64
	var ranges sync.Map
	var unreliable atomic.Bool
	bucket := objecttest.NewBucket(t, func(w http.ResponseWriter, r *http.Request, bucket http.Handler) {
		if name := r.URL.Path + r.URL.Query().Get("prefix"); !strings.Contains(name, "/nodes/") && !strings.Contains(name, "/leases/") {
			if requests.Add(1)%5 == 0 && unreliable.Load() {
				w.WriteHeader(http.StatusServiceUnavailable)
				return
			}
		}
		if span := r.Header.Get("Range"); span != "" {
			if _, hedged := ranges.LoadOrStore(r.URL.Path+span, true); !hedged {
				reads.Add(1)
			}
			mostAtOnce.Store(max(mostAtOnce.Load(), reading.Add(1)))
			defer reading.Add(-1)
			time.Sleep(20 * time.Millisecond)
		}
		time.Sleep(2 * time.Millisecond)
		bucket.ServeHTTP(w, r)
	})
	node := must[*server.Node](t)(server.Start(server.Config{Store: bucket.Location, S3Endpoint: bucket.Endpoint, TempDir: t.TempDir(), Workers: 2}))
	defer node.Close()
	c := rig.Dial(t, node.URL())
	const query, want = "SELECT count(*), sum(n), max(s) FROM t WHERE m > 0", "36000|720000000|v9999"
	c.Run("CREATE TABLE t WITH (rows_per_block = 1000) AS SELECT n, n % 10 AS m, 'v' || n AS s FROM generate_series(1, 40000) n")
	c.Want(query, want)
	if reads.Load() != 40 || mostAtOnce.Load() <= 2 {
		t.Errorf("two workers read 40 blocks in %d requests, at most %d at once", reads.Load(), mostAtOnce.Load())
	}
	// The node also reads the log now and then by itself.
	least := int64(100)
	for range 3 {
		requests.Store(0)
		c.Want(query, want)
		least = min(least, requests.Load())
	}
	if least != 1 {
		t.Errorf("a warm query makes %d requests", least)
	}

	unreliable.Store(true)
	c.Run("SET enable_block_cache = off; DELETE FROM t WHERE m = 0")
	c.Run("OPTIMIZE TABLE t")
	c.Want(query, want)
	c.Want("SELECT count(*) FROM (SELECT s FROM t LIMIT 1) first", "1")
	c.AwaitIdle()

	unreliable.Store(false)
	path := c.Run("SELECT min(path) FROM system.blocks")
	if err := bucket.Open().Delete(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	if _, err := c.Try(query); rig.Code(err) != "XX001" || !strings.Contains(err.Error(), path) {
		t.Errorf("a missing file gives %v", err)
	}
	c.AwaitIdle()
}
