package main

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"
)

// loadBoth loads Shoal through url, and unless only checking times DuckDB on the same files.
func (c *contest) loadBoth(ctx context.Context, url string) error {
	tables, err := c.duck.tables(ctx)
	if err != nil {
		return err
	}
	ours, err := c.loadShoal(ctx, url, tables)
	if err != nil || c.checkOnly {
		return err
	}
	duckFile := filepath.Join(c.dir, databaseFile)
	theirs, err := c.loadDuck(ctx, duckFile, tables)
	if err != nil {
		return err
	}
	fmt.Printf("load: Shoal %.2f s, DuckDB %.2f s, ratio %.2f\n", ours.Seconds(), theirs.Seconds(), ours.Seconds()/theirs.Seconds())
	if stored, peer := storedMegabytes(c.store), storedMegabytes(duckFile); stored > 0 {
		fmt.Printf("size: Shoal %.1f MB, DuckDB %.1f MB, ratio %.2f\n", stored, peer, stored/peer)
	}
	return nil
}

func (c *contest) loadShoal(ctx context.Context, url string, tables []table) (time.Duration, error) {
	shoal, err := connect(ctx, url, c.settings)
	if err != nil {
		return 0, err
	}
	defer shoal.Close()
	for _, t := range tables {
		if err := shoal.drain(ctx, "DROP TABLE IF EXISTS "+t.name+"; "+t.create); err != nil {
			return 0, fmt.Errorf("creating %s: %w", t.name, err)
		}
	}
	start := time.Now()
	for _, t := range tables {
		if err := shoal.copyFrom(ctx, t.name, c.data.csvPath(t.name)); err != nil {
			return 0, fmt.Errorf("loading %s: %w", t.name, err)
		}
	}
	return time.Since(start), nil
}

// loadDuck tells DuckDB the dialect, as COPY tells Shoal, and ends with the data in its file.
func (c *contest) loadDuck(ctx context.Context, file string, tables []table) (time.Duration, error) {
	duck, err := openDuck(ctx, file, c.memoryLimit)
	if err != nil {
		return 0, err
	}
	defer duck.Close()
	const dialect = `FORMAT csv, AUTO_DETECT false, HEADER false, QUOTE '"', ESCAPE '"', ALLOW_QUOTED_NULLS false`
	var creates, copies string
	for _, t := range tables {
		creates += t.create + ";"
		copies += fmt.Sprintf("COPY %s FROM %s (%s);", t.name, literal(c.data.csvPath(t.name)), dialect)
	}
	if err := duck.exec(ctx, creates); err != nil {
		return 0, err
	}
	start := time.Now()
	err = duck.exec(ctx, copies+"CHECKPOINT")
	return time.Since(start), err
}

// storedMegabytes returns the size of a file or directory, or 0 if it is not on this machine.
func storedMegabytes(path string) float64 {
	var bytes int64
	_ = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			bytes += info.Size()
		}
		return nil
	})
	return inMegabytes(bytes)
}
