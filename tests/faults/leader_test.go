package faults_test

import "testing"

const whoLeads = "SELECT name FROM system.nodes WHERE is_leader"

func TestEveryKindOfCommitGoesThroughTheLeader(t *testing.T) {
	nodes := startNodes(t)
	leader, a, b := nodes[0], nodes[1], nodes[2]
	a.Run(`CREATE TABLE t (id serial PRIMARY KEY, k text, v int) PARTITION BY LIST (k) WITH (auto_partition = true, auto_compact = false)`)

	// Both make the same partition, and one deletes from its own insert.
	a.Run("BEGIN; INSERT INTO t (k, v) VALUES ('é', 1), ('é', 2); DELETE FROM t WHERE v = 1")
	b.Run("INSERT INTO t (k, v) VALUES ('é', 3)")
	a.Run("COMMIT")
	leader.Want("SELECT v FROM t ORDER BY v", "2; 3")

	// A delete follows a compaction.
	a.Run("BEGIN ISOLATION LEVEL REPEATABLE READ; DELETE FROM t WHERE v = 2")
	b.Run("OPTIMIZE TABLE t")
	a.Run("COMMIT")
	leader.Want("SELECT v FROM t", "3")

	a.Run("CREATE TABLE u (id int PRIMARY KEY, v int)")
	a.Run("BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO u SELECT 9, count(*) FROM t")
	b.Run("UPDATE t SET v = 5; INSERT INTO u VALUES (1, 2) ON CONFLICT DO NOTHING; INSERT INTO u VALUES (2, NULL)")
	wantCode(t, a.Client, "COMMIT", "40001")
	b.Want(whoLeads, "n0")

	leader.Kill()
	b.Run("INSERT INTO u VALUES (3, 3)")
	a.Run("INSERT INTO u VALUES (4, 4)")
	a.Want(whoLeads, "n2")
	b.Freeze()
	a.Run("INSERT INTO u VALUES (5, 5)")
	b.Thaw()
	b.Want("SELECT id, v FROM u ORDER BY id", "1|2; 2|; 3|3; 4|4; 5|5")
	b.Await(whoLeads, "n1")
}
