package catalog

import "slices"

// KeyOptions is the stored form of what a primary key, a unique constraint or a foreign key has beyond its columns.
type KeyOptions struct {
	// Valid says that every row is known to keep it. Otherwise it binds only new writes.
	Valid bool `json:"valid,omitempty"`
	// Unenforced is NOT ENFORCED, and Deferred is INITIALLY DEFERRED.
	Unenforced bool `json:"unenforced,omitempty"`
	Deferrable bool `json:"deferrable,omitempty"`
	Deferred   bool `json:"deferred,omitempty"`
	// Included has the columns of INCLUDE.
	Included []ColumnID `json:"included,omitempty"`

	MatchFull bool              `json:"match_full,omitempty"`
	OnDelete  ReferentialAction `json:"on_delete,omitempty"`
	OnUpdate  ReferentialAction `json:"on_update,omitempty"`
	// SetColumns, unless empty, are the only ones that OnDelete sets.
	SetColumns []ColumnID `json:"set_columns,omitempty"`
}

// ReferentialAction is what becomes of the rows that refer to a key that goes. Its text is stored.
type ReferentialAction string

// The actions.
const (
	NoAction   ReferentialAction = ""
	Restrict   ReferentialAction = "restrict"
	Cascade    ReferentialAction = "cascade"
	SetNull    ReferentialAction = "set null"
	SetDefault ReferentialAction = "set default"
)

// IsUnique reports whether c is a primary key or a unique constraint.
func (c Constraint) IsUnique() bool { return c.Kind == PrimaryKey || c.Kind == Unique }

// IsEnforcedKey reports whether c is a key that writes must keep.
func (c Constraint) IsEnforcedKey() bool { return c.Kind != Check && !c.Unenforced }

// IsValid reports whether every row is known to keep c.
func (c Constraint) IsValid() bool { return c.Valid || c.Kind == Check && !c.Unverified }

// SameKey reports whether two constraints are keys that forbid the same rows.
func (c Constraint) SameKey(other Constraint) bool {
	return c.Kind != Check && other.Kind != Check && c.NullsEqual == other.NullsEqual && c.MatchFull == other.MatchFull &&
		c.References == other.References && slices.Equal(c.Columns, other.Columns) && slices.Equal(c.ReferencedColumns, other.ReferencedColumns)
}

// Key is a primary key, a unique constraint, a unique index or a foreign key.
type Key struct {
	// Table is the table or partition that declares it.
	Table ID
	// Of an index, Constraint is a unique one with all the columns that it mentions.
	Constraint
	Index *Index
}

// Key returns a unique index as a key.
func (x *Index) Key() Key {
	c := Constraint{Name: x.Name.Name, Kind: Unique, Columns: x.OfColumns, NullsEqual: x.NullsEqual, KeyOptions: KeyOptions{Valid: x.Valid}}
	return Key{Table: x.Table, Constraint: c, Index: x}
}

// Parts returns the columns and expressions that make up the key's value.
func (k Key) Parts() (parts []IndexKey) {
	if k.Index != nil {
		return k.Index.Keys
	}
	for _, id := range k.Columns {
		parts = append(parts, IndexKey{Column: id})
	}
	return parts
}

// IsPartial reports whether the key holds only among the rows that meet a condition.
func (k Key) IsPartial() bool { return k.Index != nil && k.Index.Predicate != "" }

// IsPlain reports whether the key is made of columns alone, and holds among all rows.
func (k Key) IsPlain() bool {
	return k.Index == nil || !k.IsPartial() && !slices.ContainsFunc(k.Index.Keys, func(part IndexKey) bool { return part.Expression != "" })
}

// Covers reports whether k is a unique key of just some columns, in any order.
func (k Key) Covers(columns []ColumnID) bool {
	parts := k.Parts()
	return k.IsUnique() && k.IsPlain() && len(parts) == len(columns) &&
		!slices.ContainsFunc(parts, func(part IndexKey) bool { return !slices.Contains(columns, part.Column) })
}

// Root returns the table that t is a partition of, at any depth, or else t.
func (t *Table) Root() *Table {
	for t.Parent != nil {
		t = t.Parent
	}
	return t
}

// IsWithin reports whether t is the table with an id, or a partition of it at any depth.
func (t *Table) IsWithin(id ID) bool { return t != nil && (t.ID == id || t.Parent.IsWithin(id)) }

// DeclaredKeys returns the keys among a table's constraints, but for those that it inherits.
func (t *Table) DeclaredKeys() (keys []Key) {
	for _, c := range t.Constraints {
		if c.Kind != Check && !t.Inherits(c.Name) {
			keys = append(keys, Key{Table: t.ID, Constraint: c})
		}
	}
	return keys
}

// Keys is what bears on a write to a table, whether it is enforced or not.
type Keys struct {
	// Own are the keys of the table, of those that it is a partition of, and of its partitions.
	Own []Key
	// Referring are the foreign keys that refer to any of those tables.
	Referring []Key
}

// KeysOf finds a table's keys.
func KeysOf(in Catalog, table *Table) (k Keys) {
	for above := table; above != nil; above = above.Parent {
		k.Own = append(k.Own, above.DeclaredKeys()...)
		k.addAttached(in, above.ID)
	}
	beneath := keysBeneath(in, table)
	k.Own, k.Referring = append(k.Own, beneath.Own...), append(k.Referring, beneath.Referring...)
	// A table is not attached to itself, nor a partition to its table.
	for _, key := range k.Own {
		if key.Kind != ForeignKey {
			continue
		}
		referenced, _ := in.ByID(key.References).(*Table)
		listed := slices.ContainsFunc(k.Referring, func(other Key) bool { return other.Table == key.Table && other.Name == key.Name })
		if !listed && (table.IsWithin(key.References) || referenced.IsWithin(table.ID)) {
			k.Referring = append(k.Referring, key)
		}
	}
	return k
}

// Versioned is a Catalog that can tell when it has the same definitions as another.
type Versioned interface {
	// Definitions returns a number that changes when any does, or 0 if some are not committed.
	Definitions() uint64
}

// versionedKeys are those of a table's partitions in one version of the definitions.
type versionedKeys struct {
	Keys
	version uint64
}

// keysBeneath returns the keys of a table's partitions. It visits each of them only once after each DDL statement.
func keysBeneath(in Catalog, table *Table) Keys {
	found := &versionedKeys{}
	if versioned, ok := in.(Versioned); ok && table.Partitioning.hasIndex() {
		found.version = versioned.Definitions()
	}
	if found.version != 0 {
		if last := table.Partitioning.index.declared.Load(); last != nil && last.version == found.version {
			return last.Keys
		}
		defer table.Partitioning.index.declared.Store(found)
	}
	found.addPartitions(in, table)
	return found.Keys
}

func (k *Keys) addPartitions(in Catalog, table *Table) {
	for _, p := range table.Partitioning.Partitions {
		if p.Checks != nil {
			k.Own = append(k.Own, table.Member(p).DeclaredKeys()...)
		}
		k.addAttached(in, p.ID)
		if !p.IsLeaf() {
			k.addPartitions(in, table.Member(p))
		}
	}
}

func (k *Keys) addAttached(in Catalog, table ID) {
	for _, relation := range in.Attached(table) {
		switch r := relation.(type) {
		case *Index:
			if r.Unique && r.Table == table {
				k.Own = append(k.Own, r.Key())
			}
		case *Table:
			k.Referring = append(k.Referring, slices.DeleteFunc(r.DeclaredKeys(), func(key Key) bool { return key.References != table })...)
		}
	}
}
