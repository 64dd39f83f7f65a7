package faults_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shoaldb/shoal/tests/rig"
)

var crowdTime = flag.Duration("crowd", 2*time.Second, "how long 500 connections run mixed statements; from a minute on, memory must be flat")

const (
	crowdSize = 500
	// thinkTime is the longest pause between a client's statements.
	thinkTime = 8 * time.Second
)

// visitor is one client of the crowd.
type visitor struct {
	*rig.Client
	t      *testing.T
	url    string
	visits *atomic.Int64
}

func (v *visitor) want(sql, want string) error {
	if got, err := v.Try(sql); err != nil || got != want {
		return fmt.Errorf("%s\n got %.200s, %w\nwant %.200s", sql, got, err, want)
	}
	return nil
}

func (v *visitor) act() (err error) {
	switch n := 1 + rand.N(6000); rand.N(12) {
	case 0:
		v.visits.Add(1)
		return v.want(fmt.Sprintf("INSERT INTO visits VALUES (%d) RETURNING n", n), fmt.Sprint(n))
	case 1:
		return v.want("CREATE TEMP TABLE mine AS SELECT n FROM numbers WHERE n < 4; DELETE FROM mine WHERE n = 1; DROP TABLE mine; SELECT 1", "1")
	case 2:
		return v.want("DECLARE c CURSOR FOR SELECT n FROM numbers ORDER BY n; FETCH 2 c", "1; 2")
	case 3:
		if _, err := v.Try(fmt.Sprintf("SELECT sum(1 / (n - %d)) FROM numbers", n)); rig.Code(err) != "22012" {
			return fmt.Errorf("a division by zero gave %w", err)
		}
		return nil
	case 4:
		return v.want("SELECT count(*) FROM pg_class WHERE relname = 'numbers'", "1")
	case 5:
		v.HangUp()
		v.Client, err = rig.TryDial(v.t, v.url)
		return err
	case 6, 7, 8:
		result := v.ExecParams(v.t.Context(), "SELECT n FROM numbers WHERE n = $1", [][]byte{fmt.Append(nil, n)}, nil, nil, nil).Read()
		if result.Err != nil || len(result.Rows) != 1 || string(result.Rows[0][0]) != fmt.Sprint(n) {
			return fmt.Errorf("looking %d up gave %s, %w", n, result.Rows, result.Err)
		}
		return nil
	default:
		r := reads[rand.N(len(reads))]
		return v.want(r.sql, r.want)
	}
}

func TestACrowdLeavesMemoryFlat(t *testing.T) {
	nodes := startNodes(t)
	nodes[0].Run("CREATE TABLE visits (n int)")
	for _, n := range nodes {
		n.Run(reads[2].sql) // opens the connections between nodes, which stay
	}
	goroutines, descriptors := total(nodes, "go_goroutines"), total(nodes, "process_open_fds")

	var crowd sync.WaitGroup
	var acts, visits atomic.Int64
	visitors := make([]*visitor, crowdSize)
	for i := range visitors {
		url := nodes[i%len(nodes)].URL()
		visitors[i] = &visitor{rig.Dial(t, url), t, url, &visits}
	}
	open, closeDoors := context.WithTimeout(t.Context(), *crowdTime)
	defer crowd.Wait()
	defer closeDoors()
	for _, v := range visitors {
		crowd.Go(func() {
			for {
				select {
				case <-open.Done():
					v.HangUp()
					return
				case <-time.After(rand.N(thinkTime)):
				}
				if err := v.act(); err != nil {
					t.Error(err)
					return
				}
				acts.Add(1)
			}
		})
	}
	var resident []float64
	for ; open.Err() == nil; time.Sleep(*crowdTime / 60) {
		resident = append(resident, total(nodes, "process_resident_memory_bytes")/float64(len(nodes)<<20))
	}
	crowd.Wait()

	var peaks []float64
	for fifth := range slices.Chunk(resident, (len(resident)+4)/5) {
		peaks = append(peaks, slices.Max(fifth))
	}
	t.Logf("%d actions; peak resident MB of the mean node in each fifth of the time: %s", acts.Load(), strings.Trim(fmt.Sprintf("%.0f", peaks), "[]"))
	// The first fifths fill the caches and the log of recent statements.
	if *crowdTime >= time.Minute && peaks[len(peaks)-1] > 1.1*peaks[2] {
		t.Error("memory grows")
	}
	nodes[0].Want("SELECT count(*) FROM visits", fmt.Sprint(visits.Load()))
	const slack = 30 // for gossip, upkeep and this test's scrapes
	eventually(t, "nothing of the crowd is left", func() bool {
		return total(nodes, "shoal_connections") == float64(len(nodes)) && !slices.ContainsFunc(nodes, node.busy) &&
			total(nodes, "go_goroutines") < goroutines+slack && total(nodes, "process_open_fds") < descriptors+slack
	})
}
