package pgcatalog

import (
	"sort"
	"sync/atomic"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// directory is the little that must be known of every relation in order to list some of them. It holds no
// definitions, and nothing of a user or a session, so statements share it until the next DDL. It is immutable.
type directory struct {
	version Version
	// entries are those of pg_class, built-in ones first.
	entries []entry
	keys    []*vector.Vector
	types   []catalog.ID
	indexed map[catalog.ID]bool
	// keyed has entry.constraints of each table that has a key.
	keyed map[catalog.ID]int32
}

type entry struct {
	id catalog.ID
	// parent is the table of an index or a partition.
	parent catalog.ID
	name   catalog.Name
	// Constraints and defaults have no stored ids, so they are numbered in the entries' order. These count those of the entries before.
	constraints, defaults int32
}

// Version identifies a database's definitions. The zero value is for those that are not committed.
type Version struct {
	Database catalog.ID
	Record   uint64
}

// Cache keeps the last directory that a node has made. The zero value is ready, and safe for concurrent use.
type Cache struct{ last atomic.Pointer[directory] }

func (d *Database) loadDirectory() *directory {
	if last := d.Cache.last.Load(); last != nil && last.version == d.Version {
		return last
	}
	made := newDirectory(d.Source, d.Version)
	made.keys = keysOf(made.entries, d.schemas().ids)
	if d.Version != (Version{}) {
		d.Cache.last.Store(made)
	}
	return made
}

func newDirectory(source Source, version Version) *directory {
	dir := &directory{version: version, indexed: map[catalog.ID]bool{}, keyed: map[catalog.ID]int32{}}
	var constraints, defaults int32
	add := func(id, parent catalog.ID, name catalog.Name) {
		dir.entries = append(dir.entries, entry{id, parent, name, constraints, defaults})
	}
	for _, b := range builtins().all {
		add(b.ID, 0, b.Name)
	}
	for _, relation := range source.Relations() {
		h := relation.Describe()
		switch r := relation.(type) {
		case *catalog.Type:
			dir.types = append(dir.types, h.ID)
			if catalog.IsRelation(r) {
				add(h.ID, 0, h.Name)
			}
		case *catalog.Index:
			add(h.ID, r.Table, h.Name)
			dir.indexed[r.Table] = true
		case *catalog.Table:
			var parent catalog.ID
			if r.Parent != nil {
				parent = r.Parent.ID
			}
			add(h.ID, parent, h.Name)
			others := constraints
			own := constraintsOf(r, others)
			constraints += int32(len(own))
			for _, c := range own {
				if c.isKey() {
					add(c.id, h.ID, c.indexName())
					dir.indexed[h.ID], dir.keyed[h.ID] = true, others
				}
			}
		default:
			add(h.ID, 0, h.Name)
		}
		for _, column := range h.Columns {
			if hasDefault(column) {
				defaults++
			}
		}
	}
	return dir
}

// tableOf returns the only entry that could have a constraint, whose OID is firstConstraintID or more.
func (dir *directory) tableOf(constraint int64) entry {
	after := sort.Search(len(dir.entries), func(i int) bool { return firstConstraintID+int64(dir.entries[i].constraints) > constraint })
	return dir.entries[after-1]
}
