package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// documentRace is one run of the workload of JSON documents.
type documentRace struct {
	config
	dir string
	// file has all the documents, and tenth the first tenth of them.
	file, tenth string
	duck        *duckDB
	clickHouse  *clickHouse // nil if it is not installed
}

// documentFigures is what one server took.
type documentFigures struct {
	load, megabytes, queries float64
	// whole is the time to return every document, from the cache and without it.
	whole []float64
}

const createCountries = "CREATE TABLE countries AS SELECT 'c' || n AS country, n % 8 AS region FROM generate_series(0, 39) g(n)"

// raceDocuments times paths of jsonb beside DuckDB, ClickHouse and ordinary columns, and loading and size beside an earlier release.
func raceDocuments(ctx context.Context, c config, dir string) (err error) {
	data, rows := filepath.Join(c.dataDir, fmt.Sprintf("documents-sf%g", c.scale)), int(c.scale*documentsPerScale)
	r := &documentRace{config: c, dir: dir, file: filepath.Join(data, "all.jsonl"), tenth: filepath.Join(data, "tenth.jsonl")}
	err = buildOnce(data, func(draft string) error {
		return errors.Join(writeDocuments(filepath.Join(draft, "all.jsonl"), rows), writeDocuments(filepath.Join(draft, "tenth.jsonl"), rows/10))
	})
	if err := errors.Join(err, os.Setenv("SHOAL_FILES_DIR", data)); err != nil {
		return err
	}
	fmt.Printf("%d documents, %.0f MB\n", rows, storedMegabytes(r.file))
	if r.duck, err = openDuck(ctx, filepath.Join(dir, databaseFile), c.memoryLimit); err != nil {
		return err
	}
	defer r.duck.Close()
	if r.clickHouse, err = startClickHouse(ctx, filepath.Join(dir, "clickhouse")); err != nil {
		return err
	} else if r.clickHouse != nil {
		defer r.clickHouse.Close()
	}
	duckLoad, err := r.loadPeers(ctx)
	if err != nil {
		return err
	}
	all, err := r.measure(ctx, r.config, r.file, r.raceQueries)
	if err != nil {
		return err
	}
	fmt.Printf("load: Shoal %.0f ms, DuckDB %.0f ms, ratio %.2f\n", all.load, duckLoad, all.load/duckLoad)
	return errors.Join(r.compareWithRelease(ctx, all), r.compareSizes(ctx, all))
}

func (r *documentRace) loadPeers(ctx context.Context) (duckLoad float64, _ error) {
	duckLoad, err := r.timed(ctx, r.duck, "CREATE TABLE events AS SELECT json AS doc FROM read_ndjson_objects("+literal(r.file)+"); CHECKPOINT")()
	if err := errors.Join(err, r.duck.exec(ctx, createCountries)); err != nil {
		return 0, err
	}
	if r.clickHouse == nil {
		fmt.Println("ClickHouse is left out: npm install chdb, and put its node_modules in NODE_PATH")
		return duckLoad, nil
	}
	for _, statement := range []string{
		"CREATE TABLE events (doc JSON) ENGINE = MergeTree ORDER BY ()",
		"INSERT INTO events SELECT * FROM file(" + literal(r.file) + ", JSONAsObject)",
		"OPTIMIZE TABLE events FINAL",
		"CREATE TABLE countries ENGINE = MergeTree ORDER BY () AS SELECT 'c' || toString(number) AS country, number % 8 AS region FROM numbers(40)",
	} {
		if _, _, err := r.clickHouse.run(statement); err != nil {
			return 0, err
		}
	}
	return duckLoad, nil
}

// measure loads a file into a new store, and has queries, unless nil, find the geometric mean of their times.
func (r *documentRace) measure(ctx context.Context, c config, file string, queries func(context.Context, *client) (float64, error)) (f documentFigures, err error) {
	if c.store, err = os.MkdirTemp(r.dir, "store"); err != nil {
		return f, err
	}
	err = c.onNewNodes(ctx, r.dir, func(nodes cluster, shoal *client) (err error) {
		format := "json"
		if c.binary == c.release {
			format = "text" // 0.1.0 has no other, and these lines have no backslash
		}
		if f.load, err = c.timed(ctx, shoal, fmt.Sprintf("CREATE TABLE events (doc jsonb); COPY events FROM %s (FORMAT %s)", literal(file), format))(); err != nil {
			return err
		}
		f.megabytes = storedMegabytes(filepath.Join(c.store, "data")) + storedMegabytes(filepath.Join(c.store, "log")) // and not the space in reserve
		if queries != nil {
			if err := shoal.drain(ctx, createCountries); err != nil {
				return err
			}
			if f.queries, err = queries(ctx, shoal); err != nil {
				return err
			}
		}
		if c.memoryLimit != r.memoryLimit { // this run is only to try the limit
			nodes.Close()
			fmt.Printf("with a limit of %s: the load took %.0f ms, and %.0f MB were resident at most\n", c.memoryLimit, f.load, inMegabytes(nodes[0].peakResident))
			return nil
		}
		const whole = "SELECT doc FROM events"
		f.whole, err = c.interleave(c.timed(ctx, shoal, whole), c.timed(ctx, shoal, uncached(whole)))
		return err
	})
	return f, err
}

func uncached(query string) string {
	return "BEGIN; SET LOCAL enable_block_cache = off; " + query + "; COMMIT"
}

// geometricMean collects figures or ratios.
type geometricMean struct {
	logs, worst float64
	count       int
}

func (m *geometricMean) add(x float64) {
	m.logs, m.worst, m.count = m.logs+math.Log(x), max(m.worst, x), m.count+1
}
func (m *geometricMean) value() float64 { return math.Exp(m.logs / float64(m.count)) }

func (r *documentRace) raceQueries(ctx context.Context, shoal *client) (float64, error) {
	if err := shoal.drain(ctx, "CREATE TABLE plain AS SELECT "+plainColumns()+" FROM events"); err != nil {
		return 0, err
	}
	engines := []string{"Shoal", "uncached", "DuckDB", "ClickHouse", "columns"}
	means, ratios := make([]geometricMean, len(engines)), make([]geometricMean, len(engines))
	fmt.Printf("%-18s %10s %10s %10s %10s %10s (ms)\n", "", engines[0], engines[1], engines[2], engines[3], engines[4])
	for _, q := range documentQueries {
		times, err := r.raceQuery(ctx, shoal, q)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", q.name, err)
		}
		fmt.Printf("%-18s", q.name)
		for i, ms := range times {
			if ms == 0 {
				fmt.Printf(" %10s", "-")
				continue
			}
			fmt.Printf(" %10.1f", ms)
			means[i].add(ms)
			ratios[i].add(times[0] / ms)
		}
		fmt.Println()
	}
	for i, name := range engines {
		if means[i].count > 0 {
			fmt.Printf("%-10s geometric mean of %d: %6.1f ms; Shoal's ratio to it %.2f, at worst %.2f\n", name, means[i].count, means[i].value(), ratios[i].value(), ratios[i].worst)
		}
	}
	return means[0].value(), nil
}

// raceQuery checks the answers against DuckDB's, and returns the times in the order of the table, with 0 for one that is left out.
func (r *documentRace) raceQuery(ctx context.Context, shoal *client, q documentQuery) ([]float64, error) {
	ours, ducks := spelled(q.text, inShoal), spelled(cmp.Or(q.duckDB, q.text), inDuckDB)
	want, err := r.duck.rows(ctx, ducks)
	if err != nil {
		return nil, err
	}
	check := func(engine string, got []row, err error) error {
		if err == nil && !slices.EqualFunc(want, got, row.admits) {
			return fmt.Errorf("%s gave %v, and DuckDB %v", engine, got, want)
		}
		return err
	}
	absent := func() (float64, error) { return 0, nil }
	runners := []runner{r.timed(ctx, shoal, ours), r.timed(ctx, shoal, uncached(ours)), r.timed(ctx, r.duck, ducks), absent, absent}
	got, err := shoal.rows(ctx, ours)
	err = check("Shoal", got, err)
	if theirs := spelled(cmp.Or(q.clickHouse, q.text), inClickHouse); r.clickHouse != nil {
		got, _, failure := r.clickHouse.run(theirs)
		err, runners[3] = errors.Join(err, check("ClickHouse", got, failure)), r.clickHouse.timed(theirs)
	}
	if plain := strings.Replace(spelled(q.text, inColumns), "FROM events", "FROM plain", 1); q.frequent {
		got, failure := shoal.rows(ctx, plain)
		err, runners[4] = errors.Join(err, check("ordinary columns", got, failure)), r.timed(ctx, shoal, plain)
	}
	if err != nil {
		return nil, err
	}
	// The slow ones run apart, or they would empty the processor's caches before each run of a quick one.
	slow, err := r.interleave(runners[1], runners[2])
	if err != nil {
		return nil, err
	}
	quick, err := r.interleave(best(runners[0]), best(runners[3]), best(runners[4]))
	if err != nil {
		return nil, err
	}
	return []float64{quick[0], slow[0], slow[1], quick[1], quick[2]}, nil
}

// best repeats a runner that takes only milliseconds.
func best(run runner) runner { return quantile(run, quickRuns, 0) }

func (r *documentRace) compareWithRelease(ctx context.Context, now documentFigures) error {
	if r.release == "" {
		fmt.Printf("size: %.1f MB; whole documents: %.0f ms, and %.0f ms uncached. -release compares these with 0.1.0\n", now.megabytes, now.whole[0], now.whole[1])
		return nil
	}
	c := r.config
	c.binary = r.release
	old, err := r.measure(ctx, c, r.file, nil)
	if err != nil {
		return err
	}
	fmt.Printf("size: %.1f MB, the release %.1f MB, ratio %.2f\n", now.megabytes, old.megabytes, now.megabytes/old.megabytes)
	for i, how := range []string{"cached", "uncached"} {
		fmt.Printf("whole documents, %s: %.0f ms, the release %.0f ms, ratio %.2f\n", how, now.whole[i], old.whole[i], now.whole[i]/old.whole[i])
	}
	return nil
}

// compareSizes tries a tenth of the documents, and then all of them in little memory.
func (r *documentRace) compareSizes(ctx context.Context, all documentFigures) error {
	tenth, err := r.measure(ctx, r.config, r.tenth, func(ctx context.Context, shoal *client) (float64, error) {
		var mean geometricMean
		for _, q := range documentQueries {
			times, err := r.interleave(best(r.timed(ctx, shoal, spelled(q.text, inShoal))))
			if err != nil {
				return 0, err
			}
			mean.add(times[0])
		}
		return mean.value(), nil
	})
	if err != nil {
		return err
	}
	fmt.Printf("ten times the data: the load takes %.1f times as long, the queries %.1f, whole documents %.1f\n", all.load/tenth.load, all.queries/tenth.queries, all.whole[0]/tenth.whole[0])
	c := r.config
	c.memoryLimit = "256MB"
	_, err = r.measure(ctx, c, r.file, nil)
	return err
}
