package server_test

import (
	"testing"

	"github.com/shoaldb/shoal/server"
)

func TestOldPartitionsExpire(t *testing.T) {
	c := connect(t, start(t, server.Config{}).URL())
	c.expect(`SET TimeZone = 'UTC';
		CREATE TABLE t (day date, age int) PARTITION BY RANGE (day) WITH (auto_partition, partition_interval = '1 day');
		CREATE TABLE viewed PARTITION OF t FOR VALUES FROM (MINVALUE) TO ('2000-01-01');
		CREATE VIEW v AS TABLE viewed;
		INSERT INTO t SELECT current_date - age, age FROM unnest('{0, 9, 12, 40, 20000}'::int[]) age;
		CREATE TABLE kept (day date) PARTITION BY RANGE (day) WITH (auto_partition, partition_interval = '1 day');
		INSERT INTO kept VALUES ('2001-01-01');
		ALTER TABLE t SET (partition_retention = '10 days')`, "")
	c.await("SELECT age FROM t ORDER BY 1", "0; 9; 20000")
	c.expect("SELECT count(*) FROM kept", "1")
}
