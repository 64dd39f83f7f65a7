package member

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/shoaldb/shoal/storage/object"
)

func TestMain(m *testing.M) {
	// Memberlist cannot be made to wait for its last probe, which ends by its own timeout.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/hashicorp/memberlist.(*Memberlist).probeNode"))
}

func start(t *testing.T, dir, name string, join ...string) *Cluster {
	t.Helper()
	store, err := object.OpenDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	c, err := Start(t.Context(), Config{Store: store, Name: name, Join: join})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func await(t *testing.T, nodes int, clusters ...*Cluster) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	for _, c := range clusters {
		if err := c.Await(ctx, nodes); err != nil {
			t.Fatal(err)
		}
	}
}

func wantStates(t *testing.T, c *Cluster, want ...string) {
	t.Helper()
	var got []string
	for _, m := range c.All() {
		got = append(got, m.Name+" "+string(m.State))
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s sees %q, want %q", c.Self().Name, got, want)
	}
}

func TestJoinConnectAndLeave(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c, a, b := start(t, dir, "c"), start(t, dir, "a"), start(t, dir, "b")
	await(t, 3, a, b, c)
	wantStates(t, c, "a alive", "b alive", "c alive")

	dialed, err := a.Dial(t.Context(), b.Self())
	if err != nil {
		t.Fatal(err)
	}
	accepted, err := b.Listener().Accept()
	if err != nil {
		t.Fatal(err)
	}
	_, _ = dialed.Write([]byte("hello"))
	_ = dialed.Close()
	if got, _ := io.ReadAll(accepted); string(got) != "hello" {
		t.Errorf("read %q", got)
	}
	moved := c.Self()
	moved.PeerAddress = b.Self().PeerAddress
	if _, err := a.Dial(t.Context(), moved); err == nil {
		t.Error("b was taken for c")
	}

	if err := b.Close(); err != nil {
		t.Fatal(err)
	}
	await(t, 2, a, c)
	wantStates(t, a, "a alive", "c alive")
}

func TestOtherStoresCannotJoin(t *testing.T) {
	t.Parallel()
	dir, copied := t.TempDir(), t.TempDir()
	production := start(t, dir, "production")
	if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	restored := start(t, copied, "restored")
	stranger := start(t, t.TempDir(), "stranger", production.Self().GossipAddress)
	for _, outsider := range []*Cluster{restored, stranger} {
		if _, err := outsider.Dial(t.Context(), production.Self()); err == nil {
			t.Errorf("%s connected to production", outsider.Self().Name)
		}
	}
	for range 200 {
		if _, err := restored.Dial(t.Context(), production.Self()); !errors.Is(err, errOtherStore) {
			t.Fatalf("the copy was refused with %v", err)
		}
	}
	wantStates(t, production, "production alive")
	wantStates(t, restored, "production unreachable", "restored alive")
	wantStates(t, stranger, "stranger alive")
}

func TestRegistrationsExpire(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	store, err := object.OpenDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	if err := newRegistry(store, "OLD").renew(t.Context(), Member{ID: "OLD", Name: "old"}); err != nil {
		t.Fatal(err)
	}
	file, past := filepath.Join(dir, registrationName("OLD")), time.Now().Add(-2*lifetime)
	if err := os.Chtimes(file, past, past); err != nil {
		t.Fatal(err)
	}
	wantStates(t, start(t, dir, "new"), "new alive")
	if _, err := os.Stat(file); !os.IsNotExist(err) {
		t.Errorf("the expired registration is still there: %v", err)
	}
}

func TestALoopbackAddressIsNotAdvertisedByMistake(t *testing.T) {
	for _, c := range []struct {
		listen, advertise, resolved string
		ok                          bool
	}{
		{"0.0.0.0", "db1", "192.0.2.1", true},
		{"0.0.0.0", "db1", "127.0.1.1", false},
		{"", "db1", "::1", false},
		{"192.0.2.1", "db1", "127.0.1.1", false},
		{"192.0.2.1", "localhost", "127.0.0.1", false},
		{"127.0.0.1", "db1", "127.0.1.1", false},
		{"127.0.1.1", "db1", "127.0.1.1", true},
		{"0.0.0.0", "localhost", "127.0.0.1", true},
		{"0.0.0.0", "127.0.0.1", "127.0.0.1", true},
	} {
		if err := checkDialable(net.ParseIP(c.listen), c.advertise, net.ParseIP(c.resolved)); (err == nil) != c.ok {
			t.Errorf("%v: %v", c, err)
		}
	}
}

func TestAnIdleNodeAsksLittleAndNeverLooksExpired(t *testing.T) {
	start := time.Now()
	s, requests := schedule{start, start}, 0
	for now := start; now.Sub(start) <= time.Hour; now = now.Add(rejoinInterval) {
		if age := now.Sub(s.renewed); age > lifetime/2 {
			t.Fatalf("the registration is %v old", age)
		}
		renew, list := s.due(now, true)
		if renew {
			s.renewed, requests = now, requests+1
		}
		if list {
			s.listed, requests = now, requests+1
		}
	}
	if _, list := s.due(s.listed.Add(rejoinInterval), false); requests != 180 || !list {
		t.Errorf("%d requests an hour; a missing node is looked for at the next tick: %v", requests, list)
	}
}

func TestWildcardNeedsAdvertise(t *testing.T) {
	store, err := object.OpenDir(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if c, err := Start(t.Context(), Config{Store: store, PeerListen: "0.0.0.0:0"}); err == nil {
		_ = c.Close()
		t.Error("started with no address that a peer could dial")
	}
}
