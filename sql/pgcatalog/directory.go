package pgcatalog

import (
	"slices"
	"sort"
	"sync"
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
	// rowTypes has the stored relations that have one. rowTypeKeys has rowTypeColumns of each such type, and then of its array.
	rowTypes    []entry
	rowTypeKeys func() []*vector.Vector
	// places says where each table is among the entries.
	places map[catalog.ID]int32
	// collations has the usual ones, and any other that a column has.
	collations []string
}

type entry struct {
	id catalog.ID
	// parent is the table of an index or a partition.
	parent catalog.ID
	name   catalog.Name
	// Constraints and defaults have no stored ids, so they are numbered in the entries' order. These count those of the entries before.
	constraints, defaults int32
	// indexed is set for a table that has an index or a key, and constrained for one that has any constraint.
	indexed, constrained bool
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
	made := newDirectory(d.Source, d.Version, d.schemas().ids)
	if d.Version != (Version{}) {
		d.Cache.last.Store(made)
	}
	return made
}

func newDirectory(source Source, version Version, schemaIDs map[string]catalog.ID) *directory {
	dir := &directory{version: version, places: map[catalog.ID]int32{}, collations: append([]string{"default"}, listedCollations()...)}
	var indexed []catalog.ID
	var constraints, defaults int32
	add := func(id, parent catalog.ID, name catalog.Name) {
		dir.entries = append(dir.entries, entry{id: id, parent: parent, name: name, constraints: constraints, defaults: defaults})
	}
	for _, b := range builtins().all {
		add(b.ID, 0, b.Name)
	}
	for _, relation := range source.Relations() {
		h := relation.Describe()
		if catalog.HasType(relation) && !catalog.IsType(relation) {
			dir.rowTypes = append(dir.rowTypes, entry{id: h.ID, name: h.Name})
		}
		switch r := relation.(type) {
		case *catalog.Type:
			dir.types = append(dir.types, h.ID)
			if catalog.IsRelation(r) {
				add(h.ID, 0, h.Name)
			}
		case *catalog.Index:
			add(h.ID, r.Table, h.Name)
			indexed = append(indexed, r.Table)
		case *catalog.Table:
			var parent catalog.ID
			if r.Parent != nil {
				parent = r.Parent.ID
			}
			dir.places[h.ID] = int32(len(dir.entries))
			add(h.ID, parent, h.Name)
			own := constraintsOf(r, constraints)
			constraints += int32(len(own))
			dir.entries[dir.places[h.ID]].constrained = len(own) > 0
			for _, c := range own {
				if c.isKey() {
					add(c.id, h.ID, c.indexName())
					indexed = append(indexed, h.ID)
				}
			}
		default:
			add(h.ID, 0, h.Name)
		}
		for _, column := range h.Columns {
			if hasDefault(column) {
				defaults++
			}
			if column.Collation != "" && !slices.Contains(dir.collations, column.Collation) {
				dir.collations = append(dir.collations, column.Collation)
			}
		}
	}
	for _, table := range indexed {
		dir.entries[dir.places[table]].indexed = true
	}
	dir.keys = keysOf(dir.entries, schemaIDs)
	dir.rowTypeKeys = sync.OnceValue(func() []*vector.Vector { return keysOfRowTypes(dir.rowTypes, schemaIDs) })
	return dir
}

// table returns the zero entry for what is not a stored table.
func (dir *directory) table(id catalog.ID) entry {
	if place, stored := dir.places[id]; stored {
		return dir.entries[place]
	}
	return entry{}
}

// tableOf returns the only entry that could have a constraint, whose OID is firstConstraintID or more.
func (dir *directory) tableOf(constraint int64) entry {
	after := sort.Search(len(dir.entries), func(i int) bool { return firstConstraintID+int64(dir.entries[i].constraints) > constraint })
	return dir.entries[after-1]
}
