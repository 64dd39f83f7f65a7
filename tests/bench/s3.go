package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

// bucket is an imitation of S3 in this process.
type bucket struct {
	*httptest.Server
	// requests leaves out the nodes' registrations and leases, which they renew by the clock.
	requests atomic.Int64
	// dataReads counts those that read the files of tables.
	dataReads atomic.Int64
}

// startBucket has every node that is started from now on use the bucket, which delays each request.
func startBucket(latency time.Duration) (*bucket, error) {
	backend, b := s3mem.New(), &bucket{}
	if err := backend.CreateBucket("shoal"); err != nil {
		return nil, err
	}
	s3 := gofakes3.New(backend).Server()
	b.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name := r.URL.Path + r.URL.Query().Get("prefix"); !strings.Contains(name, "/nodes/") && !strings.Contains(name, "/leases/") {
			b.requests.Add(1)
		}
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/data/") {
			b.dataReads.Add(1)
		}
		time.Sleep(latency)
		s3.ServeHTTP(w, r)
	}))
	for name, value := range map[string]string{
		"SHOAL_S3_ENDPOINT": b.URL, "SHOAL_CACHE_LIMIT": "0", "AWS_ACCESS_KEY_ID": "bench", "AWS_SECRET_ACCESS_KEY": "bench", "AWS_SESSION_TOKEN": "",
		"AWS_PROFILE": "", "AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		if err := os.Setenv(name, value); err != nil {
			b.Close()
			return nil, err
		}
	}
	return b, nil
}

// countRequests reports what each query asks of the store once it is warm. It takes
// the least of a few runs, since each node also reads the log every ten seconds.
func (c *contest) countRequests(ctx context.Context, queries []query) error {
	byCount := map[float64]int{}
	for _, q := range queries {
		counts, err := (&config{}).interleave(func() (float64, error) {
			before := c.bucket.requests.Load()
			err := c.shoal.drain(ctx, q.text)
			return float64(c.bucket.requests.Load() - before), err
		})
		if err != nil {
			return err
		}
		byCount[counts[0]]++
	}
	for count, queries := range byCount {
		fmt.Printf("store requests when warm: %.0f, for %d of the queries\n", count, queries)
	}
	return nil
}

// runRestart runs the queries on nodes whose disk cache is empty, and then on new ones that find it as those left it.
func (c *contest) runRestart(ctx context.Context, queries []query) error {
	c.nodes.Close()
	if err := os.Setenv("SHOAL_CACHE_LIMIT", "8GB"); err != nil {
		return err
	}
	for _, cache := range []string{"an empty", "a warm"} {
		before := c.bucket.dataReads.Load()
		err := c.onNewNodes(ctx, c.dir, func(_ cluster, shoal *client) (err error) {
			for i := 0; i < len(queries) && err == nil; i++ {
				err = shoal.drain(ctx, queries[i].text)
			}
			return err
		})
		if err != nil {
			return err
		}
		fmt.Printf("reads of data with %s disk cache: %d\n", cache, c.bucket.dataReads.Load()-before)
	}
	return nil
}

var coldScans = []struct{ name, text string }{
	{"every column", "SELECT max(l_orderkey), max(l_partkey), max(l_suppkey), max(l_linenumber), sum(l_quantity), sum(l_extendedprice), " +
		"sum(l_discount), sum(l_tax), max(l_returnflag), max(l_linestatus), max(l_shipdate), max(l_commitdate), max(l_receiptdate), " +
		"max(l_shipinstruct), max(l_shipmode), max(l_comment) FROM lineitem"},
	{"four columns", "SELECT sum(l_extendedprice * l_discount) FROM lineitem WHERE l_shipdate >= '1994-01-01' AND l_quantity < 24"},
}

// runCold times scans of lineitem by a node that has just started, on the bucket and on a backup of it in a directory.
func (c *contest) runCold(ctx context.Context) error {
	c.nodes.Close()
	alone, err := c.loneCopy(ctx)
	if err != nil {
		return err
	}
	directory := alone.store
	cold := func(store, text string) runner {
		return func() (float64, error) {
			alone.store = store
			nodes, err := startCluster(ctx, alone, c.dir)
			if err != nil {
				return 0, err
			}
			defer nodes.Close()
			shoal, err := connect(ctx, nodes[0].url, c.settings)
			if err != nil {
				return 0, err
			}
			defer shoal.Close()
			return c.timed(ctx, shoal, text)()
		}
	}
	fmt.Printf("%-14s %10s %13s %7s\n", "cold scan", "S3 ms", "directory ms", "ratio")
	for _, scan := range coldScans {
		times, err := c.interleave(cold(c.store, scan.text), cold(directory, scan.text))
		if err != nil {
			return err
		}
		fmt.Printf("%-14s %10.0f %13.0f %7.2f\n", scan.name, times[0], times[1], times[0]/times[1])
	}
	return nil
}
