package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// loneCopy backs the store up to a directory, and returns the configuration of a single node on that.
func (c *contest) loneCopy(ctx context.Context) (config, error) {
	alone := c.config
	alone.nodeCount, alone.store = 1, filepath.Join(c.dir, "backup")
	if alone.binary == "" {
		alone.binary = filepath.Join(c.dir, "shoal")
	}
	if output, err := exec.CommandContext(ctx, alone.binary, "backup", "--store", c.store, "--to", alone.store).CombinedOutput(); err != nil {
		return alone, fmt.Errorf("%w: %s", err, output)
	}
	return alone, nil
}

// startAlone starts a single node beside the contest's own, and connects to it.
func (c *contest) startAlone(ctx context.Context, alone config) (one *client, stop func(), err error) {
	dir := filepath.Join(c.dir, "alone")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, nil, err
	}
	nodes, err := startCluster(ctx, alone, dir)
	if err != nil {
		return nil, nil, err
	}
	if one, err = connect(ctx, nodes[0].url, c.settings); err != nil {
		nodes.Close()
		return nil, nil, err
	}
	return one, func() { one.Close(); nodes.Close() }, nil
}

// runAgainstOne times what is lost by dividing the cores among nodes.
func (c *contest) runAgainstOne(ctx context.Context, queries []query) error {
	alone, err := c.loneCopy(ctx)
	if err != nil {
		return err
	}
	alone.pin = false
	one, stop, err := c.startAlone(ctx, alone)
	if err != nil {
		return err
	}
	defer stop()
	// The first run fills its cache, as checking the answer does for the others.
	for _, q := range queries {
		if err := one.drain(ctx, q.text); err != nil {
			return fmt.Errorf("query %d on one node: %w", q.number, err)
		}
	}
	return c.runQueries(ctx, queries, rival{"1 node", one})
}
