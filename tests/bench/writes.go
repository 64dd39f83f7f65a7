package main

import (
	"context"
	"fmt"
	"path/filepath"
)

// write is a statement to time. prepare runs before it, and check, which must count all the rows, after it.
type write struct{ name, prepare, text, check string }

const (
	sourceRows  = "5000000"
	sourceFiles = 8
	fillSource  = `CREATE TABLE source AS SELECT i::bigint AS k, i % 1000 AS n, date '2020-01-01' + i % 2000 AS day, md5(i::text) AS s
		FROM generate_series(1, ` + sourceRows + `) i`
	freshTarget = "DROP TABLE IF EXISTS target; CREATE TABLE target "
	countTarget = "SELECT count(DISTINCT k) FROM target"
)

// upsert finds half of its keys in the table.
func upsert(name, layout string) write {
	return write{
		name:    name,
		prepare: freshTarget + "(LIKE source, PRIMARY KEY (k))" + layout + "; INSERT INTO target SELECT k, 0, day, s FROM source WHERE k % 2 = 0",
		text:    "INSERT INTO target SELECT * FROM source ON CONFLICT (k) DO UPDATE SET n = excluded.n",
		check:   countTarget + " WHERE n = k % 1000",
	}
}

var writes = []write{
	upsert("upsert", ""),
	upsert("upsert, buckets", " DISTRIBUTED BY (k)"),
	{
		name:    "identity",
		prepare: freshTarget + "(id bigint GENERATED ALWAYS AS IDENTITY, LIKE source)",
		text:    "INSERT INTO target (k, n, day, s) SELECT * FROM source",
		check:   "SELECT count(DISTINCT id) FROM target",
	},
	{
		name:    "COPY from S3",
		prepare: freshTarget + "(LIKE source)",
		text:    "COPY target FROM 's3://shoal/files/*.csv' (FORMAT csv)",
		check:   countTarget,
	},
}

// runWrites times large writes on the nodes against one node of the same size, which has a store of its own.
func (c *contest) runWrites(ctx context.Context) error {
	alone := c.config
	alone.nodeCount, alone.store = 1, filepath.Join(c.dir, "lone-store")
	one, stop, err := c.startAlone(ctx, alone)
	if err != nil {
		return err
	}
	defer stop()
	for _, side := range []*client{c.shoal, one} {
		if err := side.drain(ctx, fillSource); err != nil {
			return err
		}
	}
	for i := range sourceFiles {
		export := fmt.Sprintf("COPY (SELECT * FROM source WHERE k %% %d = %d) TO 's3://shoal/files/%[2]d.csv' (FORMAT csv)", sourceFiles, i)
		if err := one.drain(ctx, export); err != nil {
			return err
		}
	}
	fmt.Printf("%-16s %8d nodes %14s %9s\n", "write", c.nodeCount, "1 node", "speed-up")
	for _, w := range writes {
		times, err := c.interleave(c.timedWrite(ctx, c.shoal, w), c.timedWrite(ctx, one, w))
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		fmt.Printf("%-16s %11.0f ms %11.0f ms %9.2f\n", w.name, times[0], times[1], times[1]/times[0])
	}
	return nil
}

func (c *contest) timedWrite(ctx context.Context, shoal *client, w write) runner {
	return func() (float64, error) {
		if err := shoal.drain(ctx, w.prepare); err != nil {
			return 0, err
		}
		elapsed, err := c.timed(ctx, shoal, w.text)()
		if err != nil {
			return 0, err
		}
		got, err := shoal.rows(ctx, w.check)
		if err == nil && got[0][0].text != sourceRows {
			err = fmt.Errorf("the table has %s of the %s rows", got[0][0].text, sourceRows)
		}
		return elapsed, err
	}
}
