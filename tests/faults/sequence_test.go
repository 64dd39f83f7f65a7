package faults_test

import "testing"

func TestNoValueIsDrawnTwiceAcrossAKill(t *testing.T) {
	nodes := startNodes(t)
	nodes[0].Run("CREATE TABLE t (id serial)")
	for _, node := range nodes {
		node.Run("INSERT INTO t SELECT FROM generate_series(1, 50)")
	}
	nodes[0].Run("BEGIN")
	uncommitted := nodes[0].Run("SELECT max(nextval('t_id_seq')) FROM generate_series(1, 500)")
	for _, node := range nodes {
		node.Kill()
	}
	nodes[1].restart(t)
	nodes[1].Want("SELECT nextval('t_id_seq') > greatest(max(id), "+uncommitted+"), count(DISTINCT id) FROM t", "t|150")
}
