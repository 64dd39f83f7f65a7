package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// node is a `shoal serve` process.
type node struct {
	name             string
	url, httpAddress string
	logPath          string
	stop             context.CancelFunc
	exited           chan struct{}
	peakResident     int64 // bytes, known once it has exited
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
		n, err := startNode(ctx, c, dir, i)
		if err == nil {
			nodes = append(nodes, n)
			err = nodes.awaitMembers(ctx)
		}
		if err != nil {
			nodes.printTrouble()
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

func startNode(ctx context.Context, c config, dir string, index int) (*node, error) {
	name := "node" + strconv.Itoa(index+1)
	n := &node{name: name, logPath: filepath.Join(dir, name+".log"), exited: make(chan struct{})}
	log, err := os.Create(n.logPath)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	ctx, n.stop = context.WithCancel(ctx)
	words := []string{
		c.binary, "serve", "--store", c.store, "--node-name", name,
		"--listen", "127.0.0.1:0", "--http-listen", "127.0.0.1:0", "--temp-dir", dir,
	}
	if c.memoryLimit != "" {
		words = append(words, "--memory-limit", c.memoryLimit)
	}
	if c.hold {
		words = append(words, "--pprof")
	}
	if c.pin {
		words = slices.Insert(words, 0, "taskset", "--cpu-list", strconv.Itoa(index%runtime.NumCPU()))
	}
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Stdout, command.Stderr = log, log
	command.Cancel = func() error {
		n.peakResident = peakResident(command.Process.Pid)
		return command.Process.Signal(os.Interrupt)
	}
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

// peakResident asks Linux, and gives 0 elsewhere. The figure of getrusage would be at least this program's own when it started the process.
func peakResident(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, figure, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes int64
	_, _ = fmt.Sscan(figure, &kilobytes)
	return kilobytes << 10
}

var readyLine = regexp.MustCompile(`msg=ready .*sql=(\S+) http=(\S+) `)

// learnAddresses reads the ports that the process chose. Choosing them for it would
// leave a moment in which another server could take one, and be loaded in its place.
func (n *node) learnAddresses() error {
	log, err := os.ReadFile(n.logPath)
	if err != nil {
		return err
	}
	found := readyLine.FindSubmatch(log)
	if found == nil {
		return errors.New("it is not ready")
	}
	n.url, n.httpAddress = fmt.Sprintf("postgres://shoal@%s/shoal", found[1]), string(found[2])
	return nil
}

// awaitMembers waits until every node answers and sees all the others.
func (nodes cluster) awaitMembers(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for _, n := range nodes {
		for err := n.sees(ctx, len(nodes)); err != nil; err = n.sees(ctx, len(nodes)) {
			select {
			case <-n.exited:
				return fmt.Errorf("%s exited", n.name)
			case <-ctx.Done():
				return fmt.Errorf("waiting for %s: %w", n.name, err)
			case <-time.After(50 * time.Millisecond):
			}
		}
	}
	return nil
}

func (n *node) sees(ctx context.Context, members int) error {
	if err := n.learnAddresses(); err != nil {
		return err
	}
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

// printTrouble shows the start of what the logs have beside routine lines: errors and stacks.
func (nodes cluster) printTrouble() {
	const shownLines = 40
	for _, n := range nodes {
		log, _ := os.ReadFile(n.logPath)
		lines := slices.DeleteFunc(slices.Collect(bytes.Lines(log)), func(line []byte) bool { return bytes.Contains(line, []byte("INFO")) })
		for _, line := range lines[:min(len(lines), shownLines)] {
			fmt.Fprintf(os.Stderr, "%s: %s", n.name, line)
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
