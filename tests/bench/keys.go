package main

import (
	"context"
	"crypto/md5"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// tpchKeys has TPC-H's tables, each after those that it refers to.
var tpchKeys = []struct{ table, primary, foreign string }{
	{"region", "r_regionkey", ""},
	{"nation", "n_nationkey", ", FOREIGN KEY (n_regionkey) REFERENCES region (r_regionkey)"},
	{"part", "p_partkey", ""},
	{"supplier", "s_suppkey", ", FOREIGN KEY (s_nationkey) REFERENCES nation (n_nationkey)"},
	{"customer", "c_custkey", ", FOREIGN KEY (c_nationkey) REFERENCES nation (n_nationkey)"},
	{"partsupp", "ps_partkey, ps_suppkey", ", FOREIGN KEY (ps_partkey) REFERENCES part (p_partkey), FOREIGN KEY (ps_suppkey) REFERENCES supplier (s_suppkey)"},
	{"orders", "o_orderkey", ", FOREIGN KEY (o_custkey) REFERENCES customer (c_custkey)"},
	{"lineitem", "l_orderkey, l_linenumber", ", FOREIGN KEY (l_orderkey) REFERENCES orders (o_orderkey), FOREIGN KEY (l_partkey, l_suppkey) REFERENCES partsupp (ps_partkey, ps_suppkey)"},
}

const (
	fewKeys, manyKeys = 1_000_000, 10_000_000
	pointStatements   = 300
	upsertsInBlock    = 2000
)

// runKeys times what keys cost a load, and what they save a statement on one row.
func (c *contest) runKeys(ctx context.Context) error {
	for _, part := range []func(context.Context) error{c.loadWithKeys, c.loadRandomKeys, c.touchByKey, c.upsertInBlock} {
		if err := part(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c *contest) loadWithKeys(ctx context.Context) error {
	plain, err := c.duck.tables(ctx)
	if err != nil {
		return err
	}
	var unkeyed time.Duration
	for level, name := range []string{"no keys", "primary keys", "and foreign keys"} {
		var tables []table
		var names []string
		for _, keys := range tpchKeys {
			t := plain[slices.IndexFunc(plain, func(t table) bool { return t.name == keys.table })]
			clauses := []string{"", ", PRIMARY KEY (" + keys.primary + ")", keys.foreign}
			t.create = strings.TrimSuffix(t.create, ")") + strings.Join(clauses[:level+1], "") + ")"
			tables, names = append(tables, t), append(names, t.name)
		}
		if err := c.shoal.drain(ctx, "DROP TABLE IF EXISTS "+strings.Join(names, ", ")); err != nil {
			return err
		}
		ours, err := c.loadShoal(ctx, c.queryURL, tables)
		if err != nil {
			return err
		}
		theirs, err := c.loadDuck(ctx, filepath.Join(c.dir, fmt.Sprint(level, databaseFile)), tables)
		if level == 0 {
			unkeyed = ours
		}
		fmt.Printf("TPC-H, %-16s Shoal %.2f s, %.2f times no keys; ", name+":", ours.Seconds(), ours.Seconds()/unkeyed.Seconds())
		if err != nil { // its indexes must fit in memory
			fmt.Println("DuckDB failed:", err)
		} else {
			fmt.Printf("DuckDB %.2f s\n", theirs.Seconds())
		}
	}
	return nil
}

// loadRandomKeys leaves the tables few and many.
func (c *contest) loadRandomKeys(ctx context.Context) error {
	var rows []byte
	for n := 1; n <= manyKeys; n++ {
		rows = fmt.Appendf(rows, "%x,%d\n", md5.Sum(fmt.Append(nil, n)), n)
	}
	file := filepath.Join(c.dir, "uuids.csv")
	if err := os.WriteFile(file, rows, 0o600); err != nil {
		return err
	}
	load := func(name, key string) runner {
		return func() (float64, error) {
			if err := c.shoal.drain(ctx, fmt.Sprintf("DROP TABLE IF EXISTS %s; CREATE TABLE %[1]s (id uuid %s, n bigint)", name, key)); err != nil {
				return 0, err
			}
			start := time.Now()
			err := c.shoal.copyFrom(ctx, name, file)
			return time.Since(start).Seconds() * 1000, err
		}
	}
	times, err := c.interleave(load("many", "PRIMARY KEY"), load("unkeyed", ""))
	if err != nil {
		return err
	}
	fmt.Printf("loading %d random uuids: %.0f ms with a key, %.0f ms without, ratio %.2f\n", manyKeys, times[0], times[1], times[0]/times[1])
	return c.shoal.drain(ctx, fmt.Sprintf(`DROP TABLE IF EXISTS unkeyed, few; CREATE TABLE few (LIKE many INCLUDING ALL);
		INSERT INTO few SELECT * FROM many WHERE n <= %d`, fewKeys))
}

func (c *contest) touchByKey(ctx context.Context) error {
	for _, s := range []struct{ name, text string }{
		{"look-up", "SELECT * FROM %s WHERE id = '%x'"},
		{"UPDATE", "UPDATE %s SET n = n + 1 WHERE id = '%x'"},
		{"upsert", "INSERT INTO %s VALUES ('%x', 0) ON CONFLICT (id) DO UPDATE SET n = excluded.n"},
	} {
		median := func(name string, rows int) runner {
			return quantile(func() (float64, error) {
				return c.timed(ctx, c.shoal, fmt.Sprintf(s.text, name, md5.Sum(fmt.Append(nil, 1+rand.N(rows)))))()
			}, pointStatements, 0.5)
		}
		times, err := c.interleave(median("few", fewKeys), median("many", manyKeys))
		if err != nil {
			return err
		}
		fmt.Printf("%-7s by uuid: %.2f ms in %d rows, %.2f ms in %d, ratio %.2f\n", s.name, times[0], fewKeys, times[1], manyKeys, times[1]/times[0])
	}
	return nil
}

func (c *contest) upsertInBlock(ctx context.Context) error {
	postgres, err := connect(ctx, c.keys, nil)
	if err != nil {
		return err
	}
	defer postgres.Close()
	block := func(server *client) runner {
		return func() (float64, error) {
			err := server.drain(ctx, "DROP TABLE IF EXISTS bench_upserts; CREATE TABLE bench_upserts (id int PRIMARY KEY, n int); BEGIN")
			start := time.Now()
			for i := 0; i < upsertsInBlock && err == nil; i++ {
				err = server.drain(ctx, fmt.Sprintf("INSERT INTO bench_upserts VALUES (%d, 1) ON CONFLICT (id) DO UPDATE SET n = bench_upserts.n + 1", rand.N(upsertsInBlock)))
			}
			if err == nil {
				err = server.drain(ctx, "COMMIT")
			}
			return time.Since(start).Seconds() * 1000, err
		}
	}
	times, err := c.interleave(block(c.shoal), block(postgres))
	if err != nil {
		return err
	}
	fmt.Printf("%d upserts in a transaction: Shoal %.0f ms, PostgreSQL %.0f ms, share of its rate %.2f\n", upsertsInBlock, times[0], times[1], times[1]/times[0])
	return postgres.drain(ctx, "DROP TABLE bench_upserts")
}
