// Command bench checks Shoal's answers against DuckDB's and times the two side by side.
//
// It generates a workload with embedded DuckDB, starts real `shoal serve` processes,
// loads the same CSV files into both engines, and runs each query on both in turn.
// It exits with 1 if any answer is wrong or any query fails. It is a module of its
// own so that DuckDB never becomes a dependency of the product.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

type config struct {
	workload string
	scale    float64
	dataDir  string
	queries  string
	file     string

	nodeCount   int
	pin         bool
	binary      string
	store       string
	url         string
	load        bool
	memoryLimit string
	settings    []string
	timeout     time.Duration

	s3, cold, restart bool
	s3Latency         time.Duration
	trickle           string
	routines          string
	files             string
	release           string

	follow, followParts string
	followFor           time.Duration

	generateOnly, printOnly, checkOnly bool
	precise, parquet, work, explain    bool
	study, versus                      string
	clients                            int
	writes                             bool
	keys, wire                         string
	hold, latency, againstOne          bool
	sharing                            bool
}

func parseFlags() config {
	var c config
	flag.StringVar(&c.workload, "workload", "tpch", "one of: "+names(workloads))
	flag.Float64Var(&c.scale, "sf", 1, "scale factor")
	flag.StringVar(&c.dataDir, "data", defaultDataDir(), "`directory` that caches generated data (or $SHOAL_BENCH_DATA); runs may share it")
	flag.StringVar(&c.queries, "q", "", "`numbers` of the queries to run, such as 1,6,18-22, or none (default all)")
	flag.StringVar(&c.file, "file", "", "`file` of queries to run in place of the workload's, each ending in a semicolon and a blank line")
	flag.IntVar(&c.nodeCount, "nodes", 1, "processes to start; the first loads and the last is queried")
	flag.BoolVar(&c.pin, "pin", false, "pin each process to one core, with taskset")
	flag.BoolVar(&c.againstOne, "against-one", false, "time the nodes against one that has all the cores, in place of DuckDB")
	flag.BoolVar(&c.writes, "writes", false, "time an upsert, an identity load and a COPY from S3, against one node of the same size")
	flag.StringVar(&c.binary, "shoal", "", "`binary` to run (default built from the enclosing checkout)")
	flag.StringVar(&c.store, "store", "", "`store` to use and keep (default a temporary one)")
	flag.StringVar(&c.url, "url", "", "use the server at this `URL` and start none")
	flag.BoolVar(&c.load, "load", true, "drop, create and load the tables; false uses those in -url or -store")
	flag.StringVar(&c.memoryLimit, "memory", "", "memory `limit` of DuckDB and of each process, such as 2GB")
	flag.Func("set", "`name=value` to SET before the queries; may be repeated", func(s string) error {
		if !strings.Contains(s, "=") {
			return errors.New("want name=value")
		}
		c.settings = append(c.settings, s)
		return nil
	})
	flag.DurationVar(&c.timeout, "timeout", 2*time.Minute, "limit on one run of a query")
	flag.BoolVar(&c.generateOnly, "generate", false, "generate the data, print its directory and stop")
	flag.BoolVar(&c.printOnly, "print", false, "print the queries and stop")
	flag.BoolVar(&c.checkOnly, "check", false, "check the answers and time nothing")
	flag.BoolVar(&c.precise, "precise", false, "medians of 30 interleaved runs, with Shoal against itself to show the noise")
	flag.BoolVar(&c.parquet, "parquet", false, "have DuckDB read Parquet files, not its own format")
	flag.BoolVar(&c.work, "work", false, "report the rows that each node scanned, and fail if one was idle")
	flag.BoolVar(&c.explain, "explain", false, "print EXPLAIN ANALYZE after each query")
	flag.BoolVar(&c.hold, "hold", false, "keep the processes running at the end, with profiling on, until interrupted")
	flag.StringVar(&c.study, "study", "", "time one feature on against off, on TPC-H's tables: "+names(studies))
	flag.StringVar(&c.versus, "versus", "", "time Shoal against itself with these `settings`: name=value, separated by spaces")
	flag.IntVar(&c.clients, "clients", 1, "check every query from so many connections at once")
	flag.StringVar(&c.wire, "wire", "", "time a round trip and a million rows, beside the PostgreSQL at this `URL`")
	flag.BoolVar(&c.latency, "latency", false, "time a small query on TPC-H's tables, alone and beside long ones")
	flag.BoolVar(&c.sharing, "sharing", false, "time a short query beside endless joins, and the shares of two workload groups")
	flag.BoolVar(&c.s3, "s3", false, "keep the store in an imitation of S3, and count the requests of warm queries")
	flag.DurationVar(&c.s3Latency, "s3-latency", 0, "with -s3, delay every request so long")
	flag.BoolVar(&c.restart, "restart", false, "with -s3, count the reads of data by the queries, before and after a restart that keeps the disk cache")
	flag.BoolVar(&c.cold, "cold", false, "time the first scan of lineitem after a start, on the store and on a copy in a directory")
	flag.StringVar(&c.routines, "routines", "", "time functions in PL/pgSQL and SQL on a million rows, beside the PostgreSQL at this `URL`")
	flag.StringVar(&c.trickle, "trickle", "", "time single-row INSERTs beside the PostgreSQL at this `URL`, and then a scan of them")
	flag.StringVar(&c.files, "files", "", "time loading a gigabyte of `json` for each -sf, queries of documents in jsonb, or those of a lake on an imitation of S3")
	flag.StringVar(&c.release, "release", "", "with -files documents, the `binary` of 0.1.0, to compare size and whole documents with")
	flag.StringVar(&c.keys, "keys", "", "time loads with keys, and look-ups and writes by key beside the PostgreSQL at this `URL`")
	flag.StringVar(&c.follow, "follow", "", "time shoal follow, on a PostgreSQL that is started from this `directory` of programs")
	flag.StringVar(&c.followParts, "follow-parts", "copy,pgbench,transaction", "with -follow, the `parts` to time")
	flag.DurationVar(&c.followFor, "follow-for", time.Minute, "with -follow, how long pgbench runs at half its rate")
	flag.Parse()
	return c
}

func defaultDataDir() string {
	if dir := os.Getenv("SHOAL_BENCH_DATA"); dir != "" {
		return dir
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	return filepath.Join(cache, "shoal-bench")
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGPIPE)
	err := run(ctx, parseFlags())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, c config) error {
	if c.files != "" {
		return runFiles(ctx, c)
	}
	data, err := openDataset(ctx, c.dataDir, c.workload, c.scale)
	if err != nil {
		return err
	}
	if c.generateOnly {
		fmt.Println(data.dir)
		return nil
	}
	duck, err := data.openDuck(ctx, c.memoryLimit, c.parquet)
	if err != nil {
		return err
	}
	defer duck.Close()
	if c.file != "" {
		data.workload.queries = queriesIn(c.file)
	}
	queries, err := data.workload.chooseQueries(ctx, duck, c.queries)
	if err != nil {
		return err
	}
	if c.printOnly {
		for _, q := range queries {
			fmt.Printf("-- %d\n%s;\n", q.number, q.text)
		}
		return nil
	}
	return (&contest{config: c, data: data, duck: duck}).run(ctx, queries)
}
