package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

func (b *binder) lock(n *pg.LockStmt) (*statement.Statement, error) {
	step := &statement.Lock{Mode: uint8(n.Mode), NoWait: n.Nowait}
	for _, node := range n.Relations {
		rv := node.GetRangeVar()
		relation, err := b.LookupRelation(rv)
		if err != nil {
			return nil, sqlerr.Unlocated(err)
		}
		if noun := catalog.Noun(relation); !isLockable(relation) {
			return nil, sqlerr.New(sqlerr.WrongObjectType, `cannot lock relation "%s"`, rv.Relname).WithDetail("This operation is not supported for a %s.", noun)
		}
		if err := b.addLock(step, relation, rv.Inh); err != nil {
			return nil, err
		}
	}
	return statement.New("LOCK TABLE", step), nil
}

func isLockable(relation catalog.Relation) bool {
	switch relation := relation.(type) {
	case *catalog.Table:
		return relation.Materialized == nil
	case *catalog.View, *catalog.Virtual:
		return true
	}
	return false
}

// toLock returns the privileges of which a mode takes one.
func toLock(mode uint8) access.Privileges {
	const accessShare, rowExclusive = 1, 3
	anyOf := access.Update | access.Delete | access.Truncate | access.Maintain
	if mode <= rowExclusive {
		anyOf |= access.Insert
	}
	if mode == accessShare {
		anyOf |= access.Select
	}
	return anyOf
}

// addLock adds a relation, and what a view reads, for which it takes the rights that reading the view would.
func (b *binder) addLock(step *statement.Lock, relation catalog.Relation, withPartitions bool) error {
	if err := b.requireOn(toLock(step.Mode), relation); err != nil {
		return err
	}
	id := relation.Describe().ID
	if _, isVirtual := relation.(*catalog.Virtual); isVirtual || catalog.Noun(relation) == "view" && slices.Contains(step.Relations, id) {
		return nil
	}
	step.Relations = append(step.Relations, id)
	switch relation := relation.(type) {
	case *catalog.Table:
		if withPartitions {
			b.addPartitionLocks(step, relation)
		}
	case *catalog.View:
		defer b.ReadAs(relation)()
		for _, read := range relation.Reads {
			if other := b.Catalog.ByID(read); isLockable(other) {
				if err := b.addLock(step, other, true); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (b *binder) addPartitionLocks(step *statement.Lock, table *catalog.Table) {
	for _, p := range table.Partitioning.Partitions {
		step.Relations = append(step.Relations, p.ID)
		if member, isTable := b.Catalog.ByID(p.ID).(*catalog.Table); isTable {
			b.addPartitionLocks(step, member)
		}
	}
}
