package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/shoaldb/shoal/server"
	"github.com/shoaldb/shoal/sql/value/memory"
)

const maxDemoNodes = 16

type demoOptions struct {
	nodes int
	rows  int
	once  bool
}

func newDemoCommand() *cobra.Command {
	var o demoOptions
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Start a cluster on a temporary store, with sample data and a short tour",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), cmd.OutOrStdout()) },
	}
	cmd.Flags().IntVar(&o.nodes, "nodes", 3, "how many nodes to start")
	cmd.Flags().IntVar(&o.rows, "rows", 2_000_000, "how many rows of sample data to generate")
	cmd.Flags().BoolVar(&o.once, "once", false, "exit after the tour")
	return cmd
}

func (o *demoOptions) run(ctx context.Context, out io.Writer) (err error) {
	if o.nodes < 1 || o.nodes > maxDemoNodes || o.rows < 1 {
		return fmt.Errorf("--nodes must be from 1 to %d, and --rows at least 1", maxDemoNodes)
	}
	store, err := os.MkdirTemp("", "shoal-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(store)
	nodes, err := o.startNodes(ctx, store)
	defer func() {
		for _, node := range nodes {
			err = errors.Join(err, node.Close())
		}
	}()
	if err != nil {
		return err
	}

	first, last := nodes[0], nodes[len(nodes)-1]
	defer memory.GovernHeap(first.Budget(), heapShare(server.DefaultMemoryLimit()))()
	fmt.Fprintf(out, "A cluster of %d is running on the temporary store %s\n", len(nodes), store)
	if err := giveTour(ctx, out, first, last, o.rows); err != nil && ctx.Err() == nil {
		return err
	}
	if o.once {
		return nil
	}
	fmt.Fprintf(out, "\nYour turn. Any node will do:\n\n    psql %s\n\n", first.URL())
	fmt.Fprintf(out, "Metrics are at http://%s/metrics. Ctrl-C stops the cluster and removes its store.\n", first.HTTPAddress())
	<-ctx.Done()
	return nil
}

// startNodes returns those that did start, even with an error.
func (o *demoOptions) startNodes(ctx context.Context, store string) (nodes []*server.Node, err error) {
	budget := limitMemory(server.DefaultMemoryLimit()) / int64(o.nodes)
	for i := range o.nodes {
		node, err := server.Start(server.Config{
			Store: store, NodeName: fmt.Sprintf("node-%d", i+1), MemoryLimit: budget,
			Listen: loopbackIfFree(usualSQLPort + i), HTTPListen: loopbackIfFree(usualHTTPPort + i),
		})
		if err != nil {
			return nodes, err
		}
		nodes = append(nodes, node)
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	for _, node := range nodes {
		if err := node.AwaitCluster(ctx, o.nodes); err != nil {
			return nodes, err
		}
	}
	return nodes, nil
}
