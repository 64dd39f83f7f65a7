package simulation_test

import "github.com/shoaldb/shoal/sql/sqlerr"

// families races on a few keys of two tables. No snapshot may have a key twice, or a child without its parent.
type families struct{}

func (families) schema() string {
	return `CREATE TABLE parents (id int PRIMARY KEY);
		CREATE TABLE children (id int UNIQUE, kept_by int REFERENCES parents, owned_by int REFERENCES parents ON DELETE CASCADE ON UPDATE CASCADE)`
}

func (f families) act(c *client) {
	c.expected = []sqlerr.Code{sqlerr.UniqueViolation, sqlerr.ForeignKeyViolation}
	parent, child := c.intN(4), c.intN(6)
	switch c.intN(12) {
	case 0, 1, 2:
		c.run("INSERT INTO parents VALUES (%d)", parent)
	case 3:
		c.run("INSERT INTO children VALUES (%d, %d, NULL)", child, parent)
	case 4, 5:
		c.run("INSERT INTO children VALUES (%d, NULL, %d)", child, parent)
	case 6, 7:
		c.run("DELETE FROM parents WHERE id = %d", parent)
	case 8:
		c.run("UPDATE parents SET id = %d WHERE id = %d", c.intN(4), parent)
	case 9:
		c.run("DELETE FROM children WHERE id %% 2 = %d", child%2)
	case 10:
		c.run("OPTIMIZE TABLE %s", []string{"parents", "children"}[child%2])
	default:
		f.check(c, c.run(countOffenders))
	}
}

// countOffenders adds 0 so that the optimizer cannot answer from the keys.
const countOffenders = `SELECT (SELECT count(id) - count(DISTINCT id + 0) FROM parents) + (SELECT count(id) - count(DISTINCT id + 0) FROM children) +
	(SELECT count(*) FROM children WHERE coalesce(kept_by, owned_by) + 0 NOT IN (SELECT id + 0 FROM parents))`

func (families) check(c *client, offenders answer) {
	if offenders.number() != 0 {
		c.t.Errorf("n%d has %d rows that break a key", c.place, offenders.number())
	}
}

func (f families) audit(c *client) { f.check(c, c.must(countOffenders)) }
