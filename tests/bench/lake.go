package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// runFiles times reading other people's files, and needs no workload.
func runFiles(ctx context.Context, c config) error {
	dir, err := os.MkdirTemp("", "shoal-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if c.binary == "" {
		c.binary = filepath.Join(dir, "shoal")
		if err := build(ctx, c.binary); err != nil {
			return err
		}
	}
	c.store = filepath.Join(dir, "store")
	switch c.files {
	case "json":
		return timeJSON(ctx, c, dir)
	case "documents":
		return raceDocuments(ctx, c, dir)
	case "lake":
		return timeLake(ctx, c, dir)
	}
	return errors.New("-files takes json, documents or lake")
}

func (c *config) onNewNodes(ctx context.Context, dir string, work func(cluster, *client) error) error {
	nodes, err := startCluster(ctx, *c, dir)
	if err != nil {
		return err
	}
	defer nodes.Close()
	shoal, err := connect(ctx, nodes[0].url, c.settings)
	if err != nil {
		return err
	}
	defer shoal.Close()
	return work(nodes, shoal)
}

// writeEvents writes about so many bytes of JSON Lines.
func writeEvents(path string, size int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, dice := bufio.NewWriterSize(file, 1<<20), rand.New(rand.NewPCG(1, 2))
	start, kinds := time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC), []string{"view", "click", "search", "purchase"}
	for id := 0; size > 0 && err == nil; id++ {
		var n int
		n, err = fmt.Fprintf(out, `{"id":%d,"time":%q,"user_id":%d,"kind":%q,"url":"https://shop.example/items/%d?ref=%x","amount":%.2f,"mobile":%t,`+
			`"device":{"os":"os-%d","version":%d,"tags":["t%d","t%d"]}}`+"\n",
			id, start.Add(time.Duration(id)*time.Second).Format(time.RFC3339), dice.IntN(1e6), kinds[dice.IntN(len(kinds))], dice.IntN(1e5), dice.Uint32(),
			dice.Float64()*500, dice.IntN(2) == 0, dice.IntN(5), dice.IntN(20), dice.IntN(50), dice.IntN(50))
		size -= n
	}
	return errors.Join(err, out.Flush(), file.Close())
}

// timeJSON loads a gigabyte for each unit of scale. Each engine detects the columns, and ends with the rows on disk.
func timeJSON(ctx context.Context, c config, dir string) error {
	data := filepath.Join(c.dataDir, fmt.Sprintf("json-sf%g", c.scale))
	path := filepath.Join(data, "events.jsonl")
	err := buildOnce(data, func(draft string) error {
		return writeEvents(filepath.Join(draft, filepath.Base(path)), int(c.scale*1e9))
	})
	if err := errors.Join(err, os.Setenv("SHOAL_FILES_DIR", data)); err != nil {
		return err
	}
	return c.onNewNodes(ctx, dir, func(nodes cluster, shoal *client) error { return raceJSON(ctx, c, dir, path, nodes, shoal) })
}

func raceJSON(ctx context.Context, c config, dir, path string, nodes cluster, shoal *client) error {
	duck, err := openDuck(ctx, filepath.Join(dir, databaseFile), c.memoryLimit)
	if err != nil {
		return err
	}
	defer duck.Close()
	afresh := func(e engine, table string, load runner) runner {
		return func() (float64, error) {
			if err := e.drain(ctx, "DROP TABLE IF EXISTS "+table); err != nil {
				return 0, err
			}
			return load()
		}
	}
	byCommand := func() (float64, error) {
		start := time.Now()
		if output, err := exec.CommandContext(ctx, c.binary, "load", path, "--table", "sent", "--url", nodes[0].url).CombinedOutput(); err != nil {
			return 0, fmt.Errorf("%w: %s", err, output)
		}
		return time.Since(start).Seconds() * 1000, nil
	}
	create := "CREATE TABLE events AS SELECT * FROM read_json(" + literal(path) + ")"
	times, err := c.interleave(afresh(duck, "events", c.timed(ctx, duck, create+"; CHECKPOINT")), afresh(shoal, "events", c.timed(ctx, shoal, create)), afresh(shoal, "sent", byCommand))
	if err != nil {
		return err
	}
	const check = "SELECT count(*), sum(user_id)::bigint, sum(length(url))::bigint FROM "
	want, err := duck.rows(ctx, check+"events")
	for _, table := range []string{"events", "sent"} {
		got, failure := shoal.rows(ctx, check+table)
		if err := errors.Join(err, failure); err != nil {
			return err
		} else if got[0].String() != want[0].String() {
			return fmt.Errorf("%s has %s, and DuckDB's table %s", table, got[0], want[0])
		}
	}
	nodes.Close()
	fmt.Printf("DuckDB %.0f ms; read_json %.0f ms, ratio %.2f; shoal load %.0f ms, ratio %.2f; peak resident %.0f MB\n",
		times[0], times[1], times[1]/times[0], times[2], times[2]/times[0], inMegabytes(nodes[0].peakResident))
	return nil
}

const lakeDays = 1000

// timeLake queries a folder for each day, on an imitation of S3, with nodes that have just started.
func timeLake(ctx context.Context, c config, dir string) error {
	signal.Ignore(syscall.SIGPIPE) // a node hangs up on the slower of two hedged reads
	b, err := startBucket(c.s3Latency)
	if err != nil {
		return err
	}
	defer b.Close()
	for _, format := range [][2]string{{"parquet", ""}, {"csv", ", HEADER"}, {"json", ""}} {
		name := format[0]
		var content bytes.Buffer
		err := c.onNewNodes(ctx, dir, func(_ cluster, shoal *client) error {
			_, err := shoal.conn.CopyTo(ctx, &content, "COPY (SELECT n, md5(n::text) FROM generate_series(1, 100) n) TO STDOUT (FORMAT "+name+format[1]+")")
			return errors.Join(err, b.putDays(ctx, name, content.Bytes()))
		})
		for _, q := range []struct{ name, where, want string }{{"one day", " WHERE day = '2024-06-01'", "5050"}, {"every day", "", "5050000"}} {
			err = errors.Join(err, c.onNewNodes(ctx, dir, func(_ cluster, shoal *client) error {
				before, start := b.requests.Load(), time.Now()
				got, err := shoal.rows(ctx, fmt.Sprintf("SELECT sum(n) FROM read_%s('s3://shoal/%[1]s/**')%s", name, q.where))
				if err == nil && got[0].String() != q.want {
					err = fmt.Errorf("the sum is %s, not %s", got[0], q.want)
				}
				fmt.Printf("%-8s %-10s %6d ms %5d requests\n", name, q.name, time.Since(start).Milliseconds(), b.requests.Load()-before)
				return err
			}))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// putDays writes the same file into a folder for each day.
func (b *bucket) putDays(ctx context.Context, format string, content []byte) error {
	const writers = 50
	var all sync.WaitGroup
	failures := make([]error, lakeDays)
	for first := range writers {
		all.Go(func() {
			for day := first; day < lakeDays; day += writers {
				date := time.Date(2024, time.January, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
				failures[day] = b.put(ctx, fmt.Sprintf("%s/day=%s/part.%[1]s", format, date), content)
			}
		})
	}
	all.Wait()
	return errors.Join(failures...)
}

func (b *bucket) put(ctx context.Context, key string, content []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, b.URL+"/shoal/"+key, bytes.NewReader(content))
	if err != nil {
		return err
	}
	response, err := b.Client().Do(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}
