package simulation_test

import (
	"cmp"
	"fmt"
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shoaldb/shoal/storage/object/objecttest"
)

// A simulated cluster may be large, so it is where to see that a shuffle's buffers do not grow with the square of its size.
func TestJoinsAmongManyNodes(t *testing.T) {
	const customers, orders, items = 300, 6000, 30000
	// What each nation's customers have bought, by plain loops.
	var revenue [5]int
	for n := range items {
		if order := n * 7 % orders; order%3 != 0 {
			revenue[order%customers%len(revenue)] += n % 50
		}
	}
	var byNation [][]string
	for nation, sum := range revenue {
		byNation = append(byNation, []string{fmt.Sprint(nation), fmt.Sprint(sum)})
	}
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, *firstSeed, cmp.Or(*nodes, 6), weather{trip: time.Millisecond}, &objecttest.Memory{})
		defer w.close()
		w.visit(1, func(c *client) {
			c.must(`CREATE TABLE customers WITH (rows_per_block = 150) AS SELECT n AS id, n %% 5 AS nation FROM generate_series(0, %[1]d - 1) n;
				CREATE TABLE orders WITH (rows_per_block = 60) AS SELECT n AS id, n %% %[1]d AS customer, 'status ' || n %% 3 AS status FROM generate_series(0, %[2]d - 1) n;
				CREATE TABLE items WITH (rows_per_block = 300) AS SELECT n * 7 %% %[2]d AS order_id, n %% 50 AS quantity, md5(n::text) AS remark FROM generate_series(0, %[3]d - 1) n`,
				customers, orders, items)
			for _, threshold := range []string{"0", "32MB"} {
				c.must("SET broadcast_join_threshold = '%s'", threshold)
				wantWithinBudget(c, byNation, `SELECT nation, sum(quantity) FROM items JOIN orders o ON order_id = o.id JOIN customers c ON customer = c.id
					WHERE status <> 'status 0' GROUP BY 1 ORDER BY 1`)
			}
			wantWithinBudget(c, [][]string{{fmt.Sprint(orders / 3)}}, `SELECT count(*) FROM orders o
				WHERE NOT EXISTS (SELECT FROM items WHERE order_id = o.id AND mod(order_id, 3) > 0)`)
			wantWithinBudget(c, [][]string{{fmt.Sprint(items)}}, "SELECT count(DISTINCT repeat(remark, 20)) FROM items")
		})
	})
}

// wantWithinBudget checks a query's rows, that every node took part, and the most that any node's exchanges held.
func wantWithinBudget(c *client, want [][]string, sql string) {
	c.t.Helper()
	if got := c.must("%s", sql).rows; !reflect.DeepEqual(got, want) {
		c.t.Errorf("%s\n got %v\nwant %v", sql, got, want)
	}
	held := c.must(`SELECT sum(value) FROM system.query_profile WHERE query_id = last_query_id()
		AND operator IN ('Exchange', 'Receive') AND metric = 'peak_memory_bytes' GROUP BY node ORDER BY 1 DESC`)
	c.t.Logf("the exchanges of a node held at most %d bytes", held.number())
	if len(held.rows) != len(c.hosts) || held.number() > 32<<20 {
		c.t.Errorf("%s\nthe exchanges of %d nodes held %v", sql, len(held.rows), held.rows)
	}
}
