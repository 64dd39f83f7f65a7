package durability_test

import (
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/tests/rig"
)

// repeat has each client run a statement back to back for five seconds, and reports the rate and the p99 under a name.
func repeat(b *testing.B, name string, clients []*rig.Client, sql string) {
	const period = 5 * time.Second
	took, end := make([][]time.Duration, len(clients)), time.Now().Add(period)
	var running sync.WaitGroup
	for i, c := range clients {
		running.Go(func() {
			for start := time.Now(); start.Before(end); start = time.Now() {
				if _, err := c.Try(sql); err != nil {
					b.Error(err)
					return
				}
				took[i] = append(took[i], time.Since(start))
			}
		})
	}
	running.Wait()
	if all := slices.Sorted(slices.Values(slices.Concat(took...))); name != "" && len(all) > 0 {
		b.ReportMetric(float64(len(all))/period.Seconds(), name+"/s")
		b.ReportMetric(float64(all[len(all)*99/100].Milliseconds()), name+"-p99-ms")
	}
}

// BenchmarkDistantBucket has three processes on an imitation of S3 that takes 30 ms for each request, and 64 clients on each.
func BenchmarkDistantBucket(b *testing.B) {
	bucket := objecttest.NewBucket(b, func(w http.ResponseWriter, r *http.Request, bucket http.Handler) {
		time.Sleep(30 * time.Millisecond)
		bucket.ServeHTTP(w, r)
	})
	var clients []*rig.Client
	for _, node := range rig.StartProcesses(b, 3, rig.Launch{Store: bucket.Location, Flags: []string{"--s3-endpoint", bucket.Endpoint, "--memory-limit", "4GB"}}) {
		for range 64 {
			clients = append(clients, rig.Dial(b, node.URL()))
		}
	}
	const read, write = "SELECT n FROM one", "INSERT INTO many VALUES (1, 'some text')"
	clients[0].Run("CREATE TABLE one AS SELECT 1 AS n; CREATE TABLE many (n int, s text)")
	for _, c := range clients {
		c.Run("SET local_execution_max_blocks = 2") // the default, which the rig turns off
	}
	for b.Loop() {
		repeat(b, "reads-alone", clients[64:128], read)
		var writer sync.WaitGroup
		writer.Go(func() { repeat(b, "", clients[:1], write) })
		repeat(b, "reads-beside-a-writer", clients[64:128], read)
		writer.Wait()
		repeat(b, "inserts", clients, write)
	}
}
