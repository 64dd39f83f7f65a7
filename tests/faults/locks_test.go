package faults_test

import (
	"testing"

	"github.com/shoaldb/shoal/tests/rig"
)

const waiters = "SELECT count(DISTINCT pid) FROM pg_locks WHERE NOT granted"

func wantCode(t *testing.T, c *rig.Client, sql, code string) {
	t.Helper()
	if _, err := c.Try(sql); rig.Code(err) != code {
		t.Errorf("%s gave %v, want %s", sql, err, code)
	}
}

func TestAHolderThatFreezesLosesItsLocksAndCannotCommit(t *testing.T) {
	nodes := startNodes(t)
	leader, holder, next := nodes[0], nodes[1], nodes[2]
	holder.Run("BEGIN; SELECT pg_advisory_xact_lock(1); INSERT INTO numbers VALUES (-1)")
	wait := next.Start("SELECT pg_advisory_lock(1); INSERT INTO numbers VALUES (-2)")
	leader.Await(waiters, "1")
	holder.Freeze()
	if _, err := wait(); err != nil {
		t.Fatal(err)
	}
	holder.Thaw()
	wantCode(t, holder.Client, "COMMIT", "40001")
	next.Want("SELECT n, pg_advisory_unlock(1) FROM numbers WHERE n < 0", "-2|t")
}

func TestANewLeaderFencesExplicitLocksAndKeepsWrites(t *testing.T) {
	nodes := startNodes(t)
	leader, a, b := nodes[0], nodes[1], nodes[2]
	migration, writer := rig.Dial(t, a.URL()), rig.Dial(t, a.URL())
	migration.Run("SELECT pg_advisory_lock(1)")
	writer.Run("BEGIN; UPDATE numbers SET n = -n WHERE n = 2")
	a.Run("BEGIN; SELECT FROM numbers WHERE n = 1 FOR UPDATE; INSERT INTO numbers VALUES (-7)")
	wait := b.Start("UPDATE numbers SET n = -n WHERE n = 1")
	leader.Await(waiters, "1")
	leader.Kill()
	if _, err := wait(); err != nil {
		t.Fatal(err)
	}
	wantCode(t, a.Client, "COMMIT", "40001")
	wantCode(t, migration, "SELECT 1", "57P01")
	writer.Run("COMMIT")
	b.Want("SELECT n FROM numbers WHERE n < 0 ORDER BY n", "-2; -1")
}
