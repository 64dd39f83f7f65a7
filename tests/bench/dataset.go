package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// dataset is a workload generated at one scale: a directory with a DuckDB database,
// schema.sql, and a CSV file for each table. Nothing in it changes once it has its name.
type dataset struct {
	workload workload
	dir      string
}

const databaseFile = "data.duckdb"

func openDataset(ctx context.Context, cache, name string, scale float64) (*dataset, error) {
	w, known := workloads[name]
	if !known {
		return nil, fmt.Errorf("unknown workload %q; there are %s", name, names(workloads))
	}
	dir, err := filepath.Abs(filepath.Join(cache, fmt.Sprintf("%s-sf%g", name, scale)))
	if err != nil {
		return nil, err
	}
	return &dataset{w, dir}, buildOnce(dir, func(draft string) error { return generate(ctx, draft, w.generate(scale)) })
}

// buildOnce makes dir unless it exists. Of several processes one builds and the others wait.
func buildOnce(dir string, build func(draft string) error) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return err
	}
	lock, err := os.Create(dir + ".lock")
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	fmt.Fprintln(os.Stderr, "generating", dir)
	draft := dir + ".draft"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if err := os.Mkdir(draft, 0o777); err != nil {
		return err
	}
	if err := build(draft); err != nil {
		return err
	}
	return os.Rename(draft, dir)
}

func generate(ctx context.Context, dir, statements string) error {
	duck, err := openDuck(ctx, filepath.Join(dir, databaseFile), "")
	if err != nil {
		return err
	}
	defer duck.Close()
	if err := duck.exec(ctx, statements); err != nil {
		return err
	}
	tables, err := duck.tables(ctx)
	if err != nil {
		return err
	}
	var schema strings.Builder
	for _, t := range tables {
		fmt.Fprintf(&schema, "%s;\n", t.create)
		if err := duck.export(ctx, t.name, filepath.Join(dir, t.name+".csv"), "FORMAT csv, HEADER false"); err != nil {
			return err
		}
	}
	if err := duck.exec(ctx, "CHECKPOINT"); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "schema.sql"), []byte(schema.String()), 0o666)
}

func (d *dataset) csvPath(table string) string { return filepath.Join(d.dir, table+".csv") }

// openDuck opens the database for reading, so that any number of runs can share it.
func (d *dataset) openDuck(ctx context.Context, memoryLimit string, parquet bool) (*duckDB, error) {
	duck, err := openDuck(ctx, filepath.Join(d.dir, databaseFile)+"?access_mode=read_only", memoryLimit)
	if err == nil && parquet {
		if err = d.shadowWithParquet(ctx, duck); err != nil {
			duck.Close()
		}
	}
	return duck, err
}

// shadowWithParquet hides each table behind a temporary view of a Parquet file.
func (d *dataset) shadowWithParquet(ctx context.Context, duck *duckDB) error {
	tables, err := duck.tables(ctx)
	if err != nil {
		return err
	}
	dir := d.dir + "-parquet"
	err = buildOnce(dir, func(draft string) error {
		for _, t := range tables {
			if err := duck.export(ctx, t.name, filepath.Join(draft, t.name+".parquet"), "FORMAT parquet"); err != nil {
				return err
			}
		}
		return nil
	})
	for _, t := range tables {
		if err == nil {
			file := literal(filepath.Join(dir, t.name+".parquet"))
			err = duck.exec(ctx, fmt.Sprintf("CREATE TEMP VIEW %s AS FROM read_parquet(%s)", t.name, file))
		}
	}
	return err
}
