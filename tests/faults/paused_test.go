package faults_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shoaldb/shoal/tests/rig"
)

var pausedQueries = flag.Int("paused", 0, "how many open cursors, held cursors and stalled clients to try on nodes of 256MB")

// TestPausedQueriesSpareTheNodes has one user leave many queries paused. Some may be refused, but no node may outgrow its limit or fail another user.
func TestPausedQueriesSpareTheNodes(t *testing.T) {
	if *pausedQueries == 0 {
		t.Skip("give -paused")
	}
	const limit = 256 << 20
	nodes := launchCluster(t, 3, rig.Launch{Flags: []string{"--memory-limit", "256MB", "--temp-limit", "400MB"}})
	admin := nodes[0]
	admin.Run("CREATE TABLE big AS SELECT i, md5(i::text) AS s FROM generate_series(1, 1000000) i")
	admin.Run("CREATE USER idler PASSWORD 'secret'; GRANT SELECT ON big, numbers TO idler")
	url := strings.Replace(admin.URL(), "shoal@", "idler:secret@", 1)

	cursors := func(declare string) func(*testing.T) {
		return func(t *testing.T) {
			c, opened := rig.Dial(t, url), 0
			c.Run("BEGIN")
			for i := range *pausedQueries {
				_, err := c.Try(fmt.Sprintf("SAVEPOINT s; DECLARE c%d %s; FETCH c%[1]d", i, declare))
				if err == nil && strings.Contains(declare, "HOLD") {
					_, err = c.Try(fmt.Sprintf("COMMIT; BEGIN; SAVEPOINT s; FETCH c%d", i))
				}
				switch code := rig.Code(err); {
				case err == nil:
					opened++
				case code != "53200" && code != "53100":
					t.Fatal(err)
				case c.TxStatus() == 'E':
					c.Run("ROLLBACK TO s")
				default:
					c.Run("BEGIN")
				}
			}
			t.Logf("%d are open", opened)
			if opened < 2 {
				t.Error("too few were allowed")
			}
		}
	}
	stalled := func(query string) func(*testing.T) {
		return func(t *testing.T) {
			for range *pausedQueries {
				rig.Dial(t, url).Exec(t.Context(), query)
			}
			time.Sleep(2 * time.Second) // for the sockets to fill
			admin.Await("SELECT count(*) FROM system.query_log WHERE state = 'queued'", "0")
			t.Logf("%s are running", admin.Run("SELECT count(*) - 1 FROM system.query_log WHERE state = 'running'"))
		}
	}
	const scan, join = "TABLE big", "SELECT * FROM big JOIN numbers ON i % 6000 = n"
	for _, way := range []struct {
		name  string
		pause func(*testing.T)
	}{
		{"cursors of a scan", cursors("CURSOR FOR " + scan)},
		{"cursors of a join", cursors("CURSOR FOR " + join)},
		{"held cursors", cursors("CURSOR WITH HOLD FOR SELECT * FROM big WHERE i <= 70000")},
		{"clients of a scan", stalled(scan)},
		{"clients of a join", stalled(join)},
	} {
		t.Run(way.name, func(t *testing.T) {
			way.pause(t)
			other := rig.Dial(t, admin.URL())
			other.Run("CREATE TABLE loaded AS SELECT * FROM big WHERE i <= 300000")
			other.Want("SELECT count(DISTINCT s) FROM loaded", "300000")
			other.Run("DROP TABLE loaded")
			for _, n := range nodes {
				resident := n.Metrics()["process_resident_memory_bytes"]
				t.Logf("%s has %.0f MB resident", n.Name, resident/(1<<20))
				if resident > 1.25*limit {
					t.Error("that is too much")
				}
			}
		})
		admin.AwaitIdle()
	}
}
