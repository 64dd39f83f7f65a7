package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// node is a `shoal serve` process.
type node struct {
	url, httpAddress string
	logPath          string
	stop             context.CancelFunc
	exited           chan struct{}
}

// cluster is the processes that this run started.
type cluster []*node

// startCluster keeps its binary, logs and spill files in dir.
func startCluster(ctx context.Context, c config, dir string) (cluster, error) {
	if c.nodeCount < 1 {
		return nil, errors.New("-nodes must be at least 1")
	}
	if c.binary == "" {
		c.binary = filepath.Join(dir, "shoal")
		if err := build(ctx, c.binary); err != nil {
			return nil, err
		}
	}
	var nodes cluster
	for i := range c.nodeCount {
		n, err := startNode(ctx, c, dir, "node"+strconv.Itoa(i+1))
		if err == nil {
			nodes = append(nodes, n)
			err = nodes.awaitMembers(ctx)
		}
		if err != nil {
			nodes.printLogs()
			nodes.Close()
			return nil, err
		}
	}
	return nodes, nil
}

// build compiles the checkout that holds the working directory.
func build(ctx context.Context, binary string) error {
	root, err := os.Getwd()
	if err != nil {
		return err
	}
	for ; root != filepath.Dir(root); root = filepath.Dir(root) {
		if _, err := os.Stat(filepath.Join(root, "cmd", "shoal")); err == nil {
			command := exec.CommandContext(ctx, "go", "build", "-C", root, "-o", binary, "./cmd/shoal")
			command.Stdout, command.Stderr = os.Stderr, os.Stderr
			return command.Run()
		}
	}
	return errors.New("no cmd/shoal above the working directory; give -shoal or -url")
}

func startNode(ctx context.Context, c config, dir, name string) (*node, error) {
	addresses, err := freeAddresses(2)
	if err != nil {
		return nil, err
	}
	n := &node{
		url: "postgres://shoal@" + addresses[0] + "/shoal", httpAddress: addresses[1],
		logPath: filepath.Join(dir, name+".log"), exited: make(chan struct{}),
	}
	log, err := os.Create(n.logPath)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	ctx, n.stop = context.WithCancel(ctx)
	command := exec.CommandContext(ctx, c.binary, "serve", "--store", c.store, "--node-name", name,
		"--listen", addresses[0], "--http-listen", addresses[1], "--temp-dir", dir)
	if c.memoryLimit != "" {
		command.Args = append(command.Args, "--memory-limit", c.memoryLimit)
	}
	if c.nodeCores > 0 {
		command.Env = append(os.Environ(), "GOMAXPROCS="+strconv.Itoa(c.nodeCores))
	}
	command.Stdout, command.Stderr = log, log
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = 10 * time.Second
	if err := command.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(n.exited)
		_ = command.Wait() // a crash shows as failed queries, and in the log
	}()
	return n, nil
}

func freeAddresses(count int) ([]string, error) {
	var addresses []string
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses, nil
}

// awaitMembers waits until every node answers and sees all the others.
func (nodes cluster) awaitMembers(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for _, n := range nodes {
		for err := n.sees(ctx, len(nodes)); err != nil; err = n.sees(ctx, len(nodes)) {
			select {
			case <-n.exited:
				return fmt.Errorf("%s exited", n.url)
			case <-ctx.Done():
				return fmt.Errorf("waiting for %s: %w", n.url, err)
			case <-time.After(50 * time.Millisecond):
			}
		}
	}
	return nil
}

func (n *node) sees(ctx context.Context, members int) error {
	c, err := connect(ctx, n.url, nil)
	if err != nil {
		return err
	}
	defer c.Close()
	if members == 1 {
		return nil
	}
	alive, err := c.rows(ctx, "SELECT name FROM system.nodes WHERE state = 'alive'")
	if err == nil && len(alive) < members {
		err = fmt.Errorf("it sees %d of %d nodes", len(alive), members)
	}
	return err
}

func (nodes cluster) printLogs() {
	const shownBytes = 4000
	for _, n := range nodes {
		if log, err := os.ReadFile(n.logPath); err == nil {
			fmt.Fprintf(os.Stderr, "--- %s\n%s\n", filepath.Base(n.logPath), log[:min(len(log), shownBytes)])
		}
	}
}

func (nodes cluster) Close() {
	for _, n := range nodes {
		n.stop()
	}
	for _, n := range nodes {
		<-n.exited
	}
}
