package write

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/txn"
	"github.com/shoaldb/shoal/storage/txn/txntest"
)

// rowSet has the key of each id. No id is used twice: an update gives its row a new one.
type rowSet map[int64]int64

// world is what has been committed, as plain sets have it.
type world struct {
	rows   rowSet
	nextID int64
	// reshapes counts the commits that truncated, detached or attached a partition.
	reshapes int
}

// client is a transaction, and what it should see.
type client struct {
	*node
	*world
	tx             *txn.Txn
	added, removed rowSet
	reshaped       bool
	reshapesSeen   int
}

func (c *client) restart() {
	c.tx, c.added, c.removed, c.reshaped, c.reshapesSeen = c.begin(), rowSet{}, rowSet{}, false, c.reshapes
}

// settled checks the outcome of moving to the newest snapshot. Only the same row, or a partition's reshaping, may conflict.
func (c *client) settled(t *rapid.T, err error) bool {
	overtaken := false
	for id := range c.removed {
		_, committed := c.rows[id]
		_, own := c.added[id]
		overtaken = overtaken || !committed && !own
	}
	if err == nil && overtaken || err != nil && (!sqlerr.Is(err, sqlerr.SerializationFailure) || !overtaken && !c.reshaped && c.reshapes == c.reshapesSeen) {
		t.Fatalf("the outcome is %v: %+v; overtaken: %v", err, sqlerr.From(err), overtaken)
	}
	if err != nil {
		c.tx.Rollback()
		c.restart()
	}
	return err == nil
}

func (c *client) expected() rowSet {
	rows := maps.Clone(c.rows)
	maps.Copy(rows, c.added)
	maps.DeleteFunc(rows, func(id, _ int64) bool { _, gone := c.removed[id]; return gone })
	return rows
}

// look starts a statement, and returns the rows once it has checked them.
func (c *client) look(t *rapid.T) []stored {
	c.settled(t, c.tx.Refresh(ctx))
	table, got := tableIn(c.tx, "t"), rowSet{}
	rows := c.scan(c.tx, table)
	for _, row := range rows {
		got[row.id] = row.key
		if p := table.Partitioning.Partition(row.block.Partition); p.Bound.Keys[0][0].Int != row.key {
			t.Fatalf("%+v is in %s", row, p.Name)
		}
	}
	if want := c.expected(); !maps.Equal(got, want) || len(rows) != len(want) || c.tx.Contents(table.ID).Rows != int64(len(want)) {
		t.Fatalf("the table has %v, want %v", got, want)
	}
	return rows
}

func (c *client) fresh(t *rapid.T, n int) (ids, keys []int64) {
	for range n {
		c.nextID++
		c.added[c.nextID] = rapid.Int64Range(0, 2).Draw(t, "key")
		ids, keys = append(ids, c.nextID), append(keys, c.added[c.nextID])
	}
	return ids, keys
}

func (c *client) insert(t *rapid.T) {
	c.look(t)
	must(c.write(c.tx, inserting(tableIn(c.tx, "t")), batch(c.fresh(t, rapid.IntRange(1, 8).Draw(t, "rows")))))
}

func (c *client) change(t *rapid.T) {
	var rowIDs []int64
	for _, row := range c.look(t) {
		if rapid.IntRange(0, 3).Draw(t, "chosen") == 1 {
			rowIDs, c.removed[row.id] = append(rowIDs, row.rowID), row.key
		}
	}
	write, input := replacing(tableIn(c.tx, "t"), rapid.Bool().Draw(t, "only")), batch(rowIDs)
	if !write.DeletesOnly() {
		ids, keys := c.fresh(t, len(rowIDs))
		if len(ids) > 0 && rapid.Bool().Draw(t, "merge") {
			rowIDs[0] = ^rowIDs[0]
			delete(c.added, ids[0])
		}
		input = batch(ids, keys, rowIDs)
	}
	if changed := must(c.write(c.tx, write, input)); changed != int64(len(rowIDs)) {
		t.Fatalf("changed %d rows of %d", changed, len(rowIDs))
	}
}

func (c *client) reshape(t *rapid.T) {
	rows, key := c.look(t), rapid.Int64Range(0, 2).Draw(t, "key")
	partition := tableIn(c.tx, fmt.Sprint("t_", key))
	if partition == nil {
		return
	}
	c.reshaped = true
	if rapid.Bool().Draw(t, "truncate") {
		check(c.tx.Truncate(partition.ID))
		for _, row := range slices.DeleteFunc(rows, func(row stored) bool { return row.key != key }) {
			c.removed[row.id] = key
		}
		return
	}
	parent := partition.Parent
	check(c.tx.DetachPartition(parent.ID, partition.ID))
	check(c.tx.AttachPartition(parent.ID, partition.ID, parent.Partitioning.Partition(partition.ID).Bound, false))
}

func (c *client) undo(t *rapid.T) {
	c.look(t)
	tx, moment, added, removed := c.tx, c.tx.Savepoint(), maps.Clone(c.added), maps.Clone(c.removed)
	c.change(t)
	if c.tx == tx {
		tx.RollbackTo(moment)
		c.added, c.removed = added, removed
	}
}

func (c *client) commit(t *rapid.T) {
	if c.settled(t, c.tx.Commit(ctx)) {
		c.rows = c.expected()
		if c.reshaped {
			c.reshapes++
		}
		c.restart()
	}
}

func TestInterleavedTransactionsAgreeWithSets(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		store, shared := objecttest.NewStore(t), &world{rows: rowSet{}}
		clients := []*client{{node: newNode(store, 1<<30), world: shared}, {node: newNode(store, 1<<30), world: shared}}
		tx := clients[0].begin()
		check(errors.Join(failure(txntest.CreateTable(tx, automatic("t", 6, 2))), tx.Commit(ctx)))
		for _, c := range clients {
			c.restart()
		}
		actions := []func(*client, *rapid.T){(*client).insert, (*client).change, (*client).commit, (*client).insert, (*client).change, (*client).undo, (*client).reshape}
		for range 20 {
			actions[rapid.IntRange(0, len(actions)-1).Draw(r, "action")](clients[rapid.IntRange(0, 1).Draw(r, "client")], r)
		}
		for _, c := range clients {
			c.commit(r)
		}
		restarted := &client{node: newNode(store, 1<<30), world: shared}
		restarted.restart()
		restarted.look(r)
	})
}
