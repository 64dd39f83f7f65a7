// Package durability_test checks that no data is lost to kills, compaction or clean-up, and that mistakes can be undone.
package durability_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/tests/rig"
)

var (
	rounds   = flag.Int("rounds", 6, "how often to kill -9")
	seed     = flag.Uint64("seed", 1, "chooses the transactions and the victims")
	onS3     = flag.Bool("s3", false, "keep the store in an imitation of S3")
	endpoint = flag.String("s3-endpoint", "", "with -s3, use this `URL`, its bucket shoal and the environment's credentials instead")
)

func TestMain(m *testing.M) { rig.Main(m) }

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(rig.Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}

func list(t *testing.T, store object.Store, folder string) (names []string) {
	t.Helper()
	for _, info := range must[[]object.Info](t)(store.List(t.Context(), folder, "")) {
		names = append(names, info.Name)
	}
	return names
}

// awaitTidy returns once the store has no Parquet files but those of the tables.
func awaitTidy(t *testing.T, store object.Store, c *rig.Client) {
	t.Helper()
	eventually(t, "only live files are left", func() bool {
		files := slices.DeleteFunc(slices.Concat(list(t, store, "data/"), list(t, store, "moves/")), func(name string) bool { return strings.HasSuffix(name, ".segment") })
		return strings.Join(files, "; ") == c.Run("SELECT DISTINCT path FROM system.blocks WHERE path IS NOT NULL ORDER BY 1")
	})
}

// newStore returns how to launch nodes on an empty store, and the store.
func newStore(t *testing.T) (rig.Launch, object.Store) {
	launch, options := rig.Launch{Store: t.TempDir()}, object.Options{S3Endpoint: *endpoint}
	if *onS3 {
		launch.Store = fmt.Sprint("s3://shoal/", time.Now().UnixNano())
		if *endpoint == "" {
			options.S3Endpoint = objecttest.NewBucket(t, nil).Endpoint
		}
		launch.Flags = []string{"--s3-endpoint", options.S3Endpoint}
		if *endpoint != "" {
			options.S3Endpoint = relay(t, *endpoint)
		}
	}
	return launch, must[object.Store](t)(object.Open(t.Context(), launch.Store, options))
}

// relay passes requests on, and unlike its target can be made to close the test's own idle connections at the end.
func relay(t *testing.T, target string) string {
	proxy := httputil.NewSingleHostReverseProxy(must[*url.URL](t)(url.Parse(target)))
	proxy.Transport = &http.Transport{DisableKeepAlives: true}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	return server.URL
}

// expireLease does at once what time would do to the lease of a node that is dead, so that clean-up runs between kills.
func expireLease(t *testing.T, store object.Store, node *rig.Process) {
	for _, name := range list(t, store, "leases/") {
		if lease, _ := store.Get(t.Context(), name); bytes.Contains(lease, []byte(`"holder":"`+node.Name+`"`)) {
			_ = store.Delete(t.Context(), name) // the clean-up is only later without
		}
	}
}

func TestKillsLoseAndDoubleNothing(t *testing.T) {
	launch, store := newStore(t)
	nodes, luck := rig.StartProcesses(t, 3, launch), rand.New(rand.NewPCG(*seed, 100))
	c := rig.Dial(t, nodes[0].URL())
	c.Run("ALTER SYSTEM SET history_retention = 0")
	c.Run(schema)
	b := &bank{t: t, nodes: nodes, failures: map[string]int{}}
	stop := b.open()
	defer stop()

	var compactions, deleted float64
	var checkBackups []func()
	for round := 1; round <= *rounds && !t.Failed(); round++ {
		transfers := b.transfers.Load()
		eventually(t, "transfers go on", func() bool { return b.transfers.Load() >= transfers+5 })
		time.Sleep(time.Duration(luck.IntN(700)) * time.Millisecond)
		victims := nodes[luck.IntN(len(nodes)):][:1]
		if round%6 == 0 {
			victims = nodes
		}
		if round%50 == 3 {
			checkBackups = append(checkBackups, startBackup(b, launch, store))
		}
		for _, node := range victims {
			metrics := node.Metrics()
			compactions, deleted = compactions+metrics["shoal_compactions_total"], deleted+metrics["shoal_cleanup_deleted_files_total"]
			node.Kill()
		}
		for _, node := range victims {
			expireLease(t, store, node)
			node.Restart()
		}
	}
	for _, check := range checkBackups {
		check()
	}
	stop()
	c = rig.Dial(t, nodes[1].URL())
	c.Run("SET local_execution_max_blocks = 1000000")
	b.check(c, b.promised())
	awaitTidy(t, store, c)
	c.Run("SET enable_block_cache = off")
	b.check(c, b.promised())
	t.Logf("%d rounds: %d transfers, %d batches, %d audits; the victims had made %.0f compactions and deleted %.0f files; failures by SQLSTATE: %v",
		*rounds, b.transfers.Load(), b.batches.Load(), b.audits.Load(), compactions, deleted, b.failures)
}

// startBackup runs `shoal backup`, and returns what waits for it and checks the copy.
func startBackup(b *bank, source rig.Launch, store object.Store) (check func()) {
	t, promised, copied := b.t, b.promised(), b.t.TempDir()
	var output bytes.Buffer
	backup := exec.CommandContext(t.Context(), rig.Binary(t), append([]string{"backup", "--store", source.Store, "--to", copied}, source.Flags...)...)
	backup.Stdout, backup.Stderr = &output, &output
	if err := backup.Start(); err != nil {
		t.Fatal(err)
	}
	return func() {
		if err := backup.Wait(); err != nil {
			t.Fatalf("the backup failed: %v\n%s", err, &output)
		}
		// Even the addresses of the live cluster must not let the copy in.
		live := rig.Dial(t, b.nodes[0].URL())
		node := rig.StartProcess(t, rig.Launch{Store: copied, Name: "copy", Flags: []string{"--join", gossipAddresses(t, store, b.nodes)}})
		defer node.Kill()
		c := rig.Dial(t, node.URL())
		b.check(c, promised)
		c.Want("SELECT name FROM system.nodes", "copy")
		live.Want("SELECT count(*) FROM system.nodes WHERE name = 'copy'", "0")
	}
}

var gossipAddress = regexp.MustCompile(`"gossip_address":"([^"]+)"`)

// gossipAddresses returns those that the nodes which are alive have left in the store.
func gossipAddresses(t *testing.T, store object.Store, nodes []*rig.Process) string {
	var addresses []string
	for _, name := range list(t, store, "nodes/") {
		registration, _ := store.Get(t.Context(), name) // it may have expired
		if slices.ContainsFunc(nodes, func(node *rig.Process) bool { return bytes.Contains(registration, sqlAddress(node)) }) {
			addresses = append(addresses, string(gossipAddress.FindSubmatch(registration)[1]))
		}
	}
	if len(addresses) == 0 {
		t.Fatal("no node is registered")
	}
	return strings.Join(addresses, ",")
}

func sqlAddress(node *rig.Process) []byte {
	_, address, _ := strings.Cut(strings.TrimSuffix(node.URL(), "/shoal"), "@")
	return fmt.Appendf(nil, `"sql_address":%q`, address)
}
