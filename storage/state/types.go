package state

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// typeClasses has the kinds that are types.
var typeClasses = map[Kind]types.Class{
	KindEnum: types.ClassEnum, KindDomain: types.ClassDomain, KindComposite: types.ClassComposite,
	kindRange: types.ClassRange, kindMultirange: types.ClassMultirange, kindCIText: types.ClassBase,
}

// IsType reports whether d is a type's.
func (d *Definition) IsType() bool { return typeClasses[d.Kind] != 0 }

func (d *Definition) setType(t *catalog.Type) {
	for kind, class := range typeClasses {
		if class == t.Class {
			d.Kind = kind
		}
	}
	d.Members, d.LastColumn, d.Columns, d.Constraints = t.Members, t.LastColumn, nil, nil
	d.Multirange, d.BelongsTo = t.Multirange, t.PartOf
	if len(t.Columns) > 0 {
		d.SetColumns(t.Columns)
	}
	for _, c := range t.Constraints {
		d.Constraints = append(d.Constraints, Constraint(c))
	}
}

// asType reverses setType.
func (d *Definition) asType(header catalog.Header) *catalog.Type {
	t := &catalog.Type{Header: header, Class: typeClasses[d.Kind], Members: d.Members, LastColumn: d.LastColumn, Multirange: d.Multirange, PartOf: d.BelongsTo}
	for _, c := range d.Constraints {
		t.Constraints = append(t.Constraints, catalog.Constraint(c))
	}
	t.Type = describe(t)
	return t
}

func describe(t *catalog.Type) types.Type {
	switch t.Class {
	case types.ClassComposite:
		return t.RowType()
	case types.ClassDomain:
		base := t.Base().Declared()
		return types.Define(base.Kind, types.Description{OID: uint32(t.ID), Name: t.Name.Name, Class: t.Class, Base: base})
	case types.ClassRange:
		return types.Define(types.KindRange, types.Description{OID: uint32(t.ID), Name: t.Name.Name, Class: t.Class, Base: t.Base().Type, Multirange: t.Multirange})
	case types.ClassMultirange:
		return types.Define(types.KindMultirange, types.Description{OID: uint32(t.ID), Name: t.Name.Name, Class: t.Class, Base: t.Base().Type})
	case types.ClassBase:
		return types.Define(types.KindCIText, types.Description{OID: uint32(t.ID), Name: t.Name.Name, Class: t.Class})
	default:
		return types.EnumOf(uint32(t.ID), t.Name.Name, t.Members)
	}
}

// userType returns the id of the type in which the column's values or their elements are held, or 0 if that is built in.
func (c Column) userType() catalog.ID {
	if c.OID < types.FirstUserOID {
		return 0
	}
	return catalog.ID(c.OID &^ types.ArrayBit)
}

// needs may have zeros among the ids.
func (c Column) needs() []catalog.ID { return append([]catalog.ID{c.userType(), c.Domain}, c.Uses...) }

func (c Column) hasUserType() bool { return c.userType() != 0 || c.Domain != 0 }

// Holds reports whether some column of d has the values of a type, or a relation's rows.
func (d *Definition) Holds(id catalog.ID) bool {
	return slices.ContainsFunc(d.Columns, func(c Column) bool { return c.userType() == id })
}

// Accepts reports whether the values of a type, as it was, are still valid and mean the same.
func (d *Definition) Accepts(was *Definition) bool {
	kept := func(c Column) bool {
		at := d.PositionOf(c.ID)
		return at >= 0 && d.Columns[at].OID == c.OID && d.Columns[at].Domain == c.Domain
	}
	added := func(c Constraint) bool {
		return !c.Unverified && !slices.ContainsFunc(was.Constraints, func(old Constraint) bool { return old.Condition == c.Condition && !old.Unverified })
	}
	return !slices.ContainsFunc(was.Columns, func(c Column) bool { return !kept(c) }) && (d.Kind != KindDomain || !slices.ContainsFunc(d.Constraints, added))
}

// eachHolder visits the columns whose values have within them, at any depth, those of a type or a relation's rows.
func (s *Snapshot) eachHolder(id catalog.ID, visit func(*Entry, Column)) {
	seen := map[catalog.ID]bool{id: true}
	for held := []catalog.ID{id}; len(held) > 0; held = held[1:] {
		for _, e := range s.Users(held[0]) {
			holds := e.PartitionOf == held[0] // its row type has the same fields
			for _, c := range e.Columns {
				if c.userType() == held[0] || c.Domain == held[0] {
					holds = true
					visit(e, c)
				}
			}
			if holds && !seen[e.ID] {
				seen[e.ID], held = true, append(held, e.ID)
			}
		}
	}
}

// CheckFieldsKept refuses a definition that has lost a column since it was old, if its rows are values in some table's key.
// Their hashes, which are stored, would no longer be those of equal values.
func (s *Snapshot) CheckFieldsKept(old, now *Definition) (err error) {
	if slices.ContainsFunc(old.Columns, func(c Column) bool { return now.PositionOf(c.ID) < 0 }) && old.Kind != KindPartition {
		s.eachHolder(now.ID, func(e *Entry, c Column) {
			if e.Kind == KindTable && s.hasInKey(e, c.ID) {
				err = sqlerr.Unsupported("dropping a field of %s, which a key of %s holds,", now.Name, e.Label())
			}
		})
	}
	return err
}

// hasInKey looks at a table, its indexes and its partitions.
func (s *Snapshot) hasInKey(e *Entry, column catalog.ColumnID) bool {
	return slices.Contains(e.DistributedBy, column) || e.Index != nil && e.Index.Unique && slices.Contains(e.OfColumns, column) ||
		slices.ContainsFunc(e.Constraints, func(c Constraint) bool { return c.Kind != catalog.Check && slices.Contains(c.Columns, column) }) ||
		slices.ContainsFunc(s.Users(e.ID), func(part *Entry) bool {
			return (part.BelongsTo == e.ID || part.PartitionOf == e.ID) && s.hasInKey(part, column)
		})
}

// unheld fails if another transaction has given a column a type whose old values d does not accept.
func (b *rebase) unheld(d *Definition) (err error) {
	if old := b.theirs.Get(d.ID); old != nil && !d.Accepts(old.Definition) {
		b.theirs.eachHolder(d.ID, func(e *Entry, _ Column) { err = cmp.Or(err, b.unchanged(false, e.ID)) })
	}
	return err
}

// withTypes returns a relation whose columns have their types as they are in s. An entry's own know a user's type only by its id.
func (s *Snapshot) withTypes(e *Entry) catalog.Relation {
	if !slices.ContainsFunc(e.Columns, Column.hasUserType) {
		return e.Relation
	}
	return typeCompleter{s, map[catalog.ID]types.Type{}}.complete(e)
}

type typeCompleter struct {
	*Snapshot
	// known has each type that has been met, which is unknown until it is complete.
	known map[catalog.ID]types.Type
}

func (c typeCompleter) complete(e *Entry) catalog.Relation {
	relation := catalog.Copy(e.Relation)
	for i, stored := range e.Columns {
		column := &relation.Describe().Columns[i]
		if t := c.typeOf(stored.userType()); t.Defined != nil {
			column.Type.Kind, column.Type.Defined = t.Kind, t.Defined
		}
		column.Domain = c.typeOf(stored.Domain).Domain
	}
	if t, isType := relation.(*catalog.Type); isType {
		t.Type = describe(t)
	}
	return relation
}

// table is complete for a table, or for a partition at any depth.
func (c typeCompleter) table(e *Entry) *catalog.Table {
	if e.Partition == nil {
		return c.complete(e).(*catalog.Table)
	}
	return c.table(c.Get(e.PartitionOf)).Member(e.Partition)
}

func (c typeCompleter) typeOf(id catalog.ID) types.Type {
	if _, met := c.known[id]; id != 0 && !met {
		c.known[id] = types.Unknown // transactions that each add a field could close a circle between them
		switch e := c.Get(id); {
		case e == nil:
		case e.Partition != nil:
			c.known[id] = c.table(e).RowType()
		case e.Kind == KindEnum:
			c.known[id], _ = catalog.TypeOf(e.Relation)
		default:
			c.known[id], _ = catalog.TypeOf(c.complete(e))
		}
	}
	return c.known[id]
}
