package faults_test

import (
	"context"
	"flag"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/txn"
	"github.com/shoaldb/shoal/storage/txn/txntest"
	"github.com/shoaldb/shoal/tests/rig"
)

var release1 = flag.String("shoal-0.1.0", "", "the `path` of a binary of release 0.1.0, without which the tests of upgrading are skipped")

func requireRelease1(t *testing.T) {
	if *release1 == "" {
		t.Skip("needs -shoal-0.1.0")
	}
}

func TestARollingUpgradeFailsNothing(t *testing.T) {
	requireRelease1(t)
	nodes := launchCluster(t, 3, rig.Launch{Program: *release1})
	store := txntest.Must(object.OpenDir(nodes[0].Store))
	// Clean-up, on whichever version runs it, then reads every lease twice a second.
	nodes[0].Run("ALTER SYSTEM SET history_retention = '2s'")
	load := newWorkload(t, nodes[0].Client)
	for i := range nodes {
		if formats := txntest.FormatsIn(store, "log/"); formats != "1" {
			t.Fatalf("with %d nodes upgraded, the log is in the formats %s", i, formats)
		}
		leaving := &nodes[i]
		clients := threeClients(t, others(nodes, i))
		stop := load.start(clients...)
		leaving.Drain()
		txntest.Check(leaving.Wait())
		leaving.Program = ""
		leaving.restart(t)
		leaving.AwaitAlive(len(nodes))
		time.Sleep(2 * time.Second)
		stop()
		clients[2].HangUp()
		load.audit(leaving.Client)
		if i == 0 {
			leaving.Want("SELECT name, format FROM system.nodes ORDER BY name", "n0|2; n1|1; n2|1")
		}
	}
	nodes[0].Await("SELECT count(*) FROM system.nodes WHERE format = 2", "3")
	if formats := txntest.FormatsIn(store, "shoal-store"); formats != "2" {
		t.Errorf("the store is in format %s", formats)
	}
	for _, n := range nodes {
		if strings.Contains(n.Log(), "clean-up failed") {
			t.Errorf("clean-up failed on %s", n.Name)
		}
	}

	ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
	defer cancel()
	late := exec.CommandContext(ctx, *release1, "serve", "--store", nodes[0].Store, "--listen", "127.0.0.1:0", "--http-listen", "127.0.0.1:0")
	output, err := late.CombinedOutput()
	if err == nil || !strings.Contains(string(output), "written by a newer version") {
		t.Errorf("starting 0.1.0 afterwards gave %v: %s", err, output)
	}
}

// A process whose lease was not there yet when the leases were read is in the same position as one whose lease is deleted.
func TestAnOlderProcessThatTheUpgradeMissedCommitsNothing(t *testing.T) {
	requireRelease1(t)
	old := launchCluster(t, 1, rig.Launch{Program: *release1})[0]
	old.Run("BEGIN; INSERT INTO numbers VALUES (0)")
	old.Freeze()
	store := txntest.Must(object.OpenDir(old.Store))
	for _, lease := range txntest.Must(store.List(t.Context(), "leases/", "")) {
		txntest.Check(store.Delete(t.Context(), lease.Name))
	}
	m := txntest.Open(t, store)
	txntest.Check(m.UpgradeFormat(t.Context()))
	raised := m.Head().Number
	old.Thaw()
	for _, sql := range []string{"COMMIT", "SELECT count(*) FROM numbers", "DROP TABLE numbers"} {
		_, err := old.Try(sql)
		if rig.Code(err) != "0A000" || !strings.Contains(err.Error(), "written by a newer version") {
			t.Errorf("%s gave %v", sql, err)
		}
	}
	if last := txntest.Must(txn.Open(t.Context(), store)).Head(); last.Number != raised || last.Format != 2 {
		t.Errorf("the log ends at %d in format %d, and was raised at %d", last.Number, last.Format, raised)
	}
}
