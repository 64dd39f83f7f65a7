package faults_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sys/unix"

	"github.com/shoaldb/shoal/tests/rig"
)

// host is a network namespace of the test's own, with a cable to one other and no way out.
type host struct{ namespace, address, facing string }

func ip(format string, args ...any) error {
	words := strings.Fields(fmt.Sprintf(format, args...))
	if output, err := exec.Command("ip", words...).CombinedOutput(); err != nil {
		return fmt.Errorf("ip %v: %w: %s", words, err, output)
	}
	return nil
}

func twoHosts(t *testing.T) [2]host {
	prefix := fmt.Sprint("shoal-test-", os.Getpid())
	hosts := [2]host{{prefix + "-a", "192.0.2.1", "192.0.2.2"}, {prefix + "-b", "192.0.2.2", "192.0.2.1"}}
	for _, h := range hosts {
		if err := ip("netns add %s", h.namespace); err != nil {
			t.Skip("network namespaces need root and iproute2: ", err)
		}
		t.Cleanup(func() { _ = ip("netns delete %s", h.namespace) })
	}
	err := ip("-n %s link add cable type veth peer name cable netns %s", hosts[0].namespace, hosts[1].namespace)
	for _, h := range hosts {
		err = errors.Join(err, ip("-n %s address add %s/24 dev cable", h.namespace, h.address),
			ip("-n %s link set cable up", h.namespace), ip("-n %s link set lo up", h.namespace))
	}
	if err != nil {
		t.Fatal(err)
	}
	return hosts
}

// cut misaddresses the host's packets, so that they vanish without an error on either side.
func (h host) cut() error {
	return ip("-n %s neighbour replace %s lladdr 02:00:00:00:00:00 dev cable nud permanent", h.namespace, h.facing)
}

func (h host) mend() error { return ip("-n %s neighbour delete %s dev cable", h.namespace, h.facing) }

// dial opens a socket inside the namespace.
func (h host) dial(ctx context.Context, network, address string) (_ net.Conn, err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	home, err := os.Open("/proc/thread-self/ns/net")
	if err != nil {
		return nil, err
	}
	defer home.Close()
	inside, err := os.Open("/run/netns/" + h.namespace)
	if err != nil {
		return nil, err
	}
	defer inside.Close()
	if err := unix.Setns(int(inside.Fd()), unix.CLONE_NEWNET); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, unix.Setns(int(home.Fd()), unix.CLONE_NEWNET)) }()
	return new(net.Dialer).DialContext(ctx, network, address)
}

func (h host) start(t *testing.T, store, name string) node {
	process := rig.StartProcess(t, rig.Launch{
		Store: store, Name: name, Through: []string{"ip", "netns", "exec", h.namespace}, Env: []string{"SHOAL_PASSWORD=partitioned"},
		Flags: []string{"--gossip-listen", h.address + ":0", "--peer-listen", h.address + ":0", "--advertise", h.address},
	})
	return node{process, rig.Dial(t, process.URL(), func(config *pgconn.Config) { config.DialFunc = h.dial })}
}

var partitions = flag.Int("partitions", 1, "how many times the network is cut and mended")

func TestBothSidesOfAPartitionAreRight(t *testing.T) {
	hosts, store := twoHosts(t), t.TempDir()
	t.Parallel()
	var nodes []node
	for i := range 4 {
		nodes = append(nodes, hosts[i/2].start(t, store, fmt.Sprint("n", i)))
	}
	awaitWhole(nodes)
	nodes[0].Run(createNumbers)
	load := newWorkload(t, nodes[0].Client)
	load.mayCutShort = true

	var costs, healings []time.Duration
	for range *partitions {
		stop := load.start(nodes[0].Client, nodes[1].Client, nodes[2].Client)
		if err := errors.Join(hosts[0].cut(), hosts[1].cut()); err != nil {
			t.Fatal(err)
		}
		costs = append(costs, stop())
		awaitWhole(nodes[:2])
		awaitWhole(nodes[2:])
		nodes[0].Want(sharers, "n0; n1")
		nodes[3].Want(sharers, "n2; n3")
		load.audit(nodes[3].Client)

		// Now the other side writes, from before the mending to after it.
		stop = load.start(nodes[3].Client, nodes[1].Client)
		if err := errors.Join(hosts[0].mend(), hosts[1].mend()); err != nil {
			t.Fatal(err)
		}
		mended := time.Now()
		nodes[0].AwaitAlive(len(nodes))
		stop()
		for _, n := range nodes {
			n.Await(sharers, "n0; n1; n2; n3")
		}
		healings = append(healings, time.Since(mended))
		load.audit(nodes[0].Client)
		nodes[0].AwaitIdle()
	}
	wantWithin(t, "the slowest statement when the network is cut", frozenLimit, costs...)
	wantWithin(t, "healing", frozenLimit, healings...)
}
