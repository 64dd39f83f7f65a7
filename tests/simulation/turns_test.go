package simulation_test

import "fmt"

// turns has transactions count the rows of a table, and add that number to it. No row or key
// conflicts, so only a lock or SERIALIZABLE keeps two of them from adding the same.
type turns struct{}

// waysToTakeTurns start a transaction on the table turns_N, where N is their place.
var waysToTakeTurns = []string{
	"BEGIN; SELECT pg_advisory_xact_lock(1)",
	"BEGIN; LOCK TABLE turns_1 IN EXCLUSIVE MODE",
	"BEGIN; SELECT FROM guard WHERE n = 1 FOR UPDATE",
	"BEGIN ISOLATION LEVEL SERIALIZABLE",
}

func (turns) schema() string {
	sql := "CREATE TABLE guard AS SELECT generate_series(1, 3) AS n;"
	for way := range waysToTakeTurns {
		sql += fmt.Sprintf("CREATE TABLE turns_%d (n bigint);", way)
	}
	return sql
}

func (turns) act(c *client) {
	if c.intN(10) == 0 {
		c.run("UPDATE guard SET n = n WHERE n = 2")
		c.run("OPTIMIZE TABLE guard") // which moves the locked row
		return
	}
	way := c.intN(len(waysToTakeTurns))
	counted := c.run("%s; SELECT count(*) FROM turns_%d", waysToTakeTurns[way], way)
	if counted.fate == acknowledged {
		c.run("INSERT INTO turns_%d VALUES (%d); COMMIT", way, counted.number())
	}
}

func (turns) audit(c *client) {
	for way, start := range waysToTakeTurns {
		if repeats := c.must("SELECT count(*) - count(DISTINCT n) FROM turns_%d", way).number(); repeats != 0 {
			c.t.Errorf("%d transactions went out of turn after %s", repeats, start)
		}
	}
}
