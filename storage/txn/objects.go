package txn

import (
	"context"
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Create adds a sequence, an index or an enum.
func (t *Txn) Create(ctx context.Context, relation catalog.Relation) (err error) {
	defer t.undoOnError(t.Savepoint(), &err)
	d, err := t.relationDefinition("", relation.Describe())
	if err != nil {
		return err
	}
	d.setObject(relation)
	if err := t.define(ctx, d); err != nil || d.Kind != kindSequence {
		return err
	}
	start := &counter{Sequence: d.ID, Position: catalog.Position{Last: d.Series.Start}}
	return t.take(step{change: change{Advance: start}, action: "create " + t.view.get(d.ID).label()})
}

// setObject takes all that can be altered of a sequence, an index or an enum.
func (d *definition) setObject(relation catalog.Relation) {
	switch r := relation.(type) {
	case *catalog.Sequence:
		d.Kind, d.Series, d.BelongsTo, d.OfColumns, d.Identity = kindSequence, new(r.Series), r.Table, nil, r.Identity
		if r.Table != 0 {
			d.OfColumns = []catalog.ColumnID{r.Column}
		}
	case *catalog.Index:
		d.Kind, d.Index, d.BelongsTo, d.OfColumns, d.Reads = kindIndex, new(r.IndexShape), r.Table, r.OfColumns, r.Uses
	case *catalog.Enum:
		d.Kind, d.Members = kindEnum, r.Members
	}
}

// object reverses setObject. It returns nil for a definition that it does not know.
func (d *definition) object(header catalog.Header) catalog.Relation {
	switch {
	case d.Kind == kindSequence && d.Series != nil:
		header.Columns = catalog.SequenceColumns
		sequence := &catalog.Sequence{Header: header, Table: d.BelongsTo, Identity: d.Identity, Series: *d.Series}
		if len(d.OfColumns) > 0 {
			sequence.Column = d.OfColumns[0]
		}
		return sequence
	case d.Kind == kindIndex && d.Index != nil:
		return &catalog.Index{Header: header, Table: d.BelongsTo, OfColumns: d.OfColumns, Uses: d.Reads, IndexShape: *d.Index}
	case d.Kind == kindEnum:
		return &catalog.Enum{Header: header, Members: d.Members, Type: types.EnumOf(uint32(d.ID), d.Name, d.Members)}
	default:
		return nil
	}
}

// needs returns all that d cannot be without, apart from its parent and a partition's table.
func (d *definition) needs() []catalog.ID {
	ids := append(slices.Clone(d.Reads), d.BelongsTo)
	for _, c := range d.Columns {
		ids = append(append(ids, c.Uses...), c.enum())
	}
	for _, c := range d.Constraints {
		ids = append(ids, c.Uses...)
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id catalog.ID) bool { return id == 0 })
}

// enum returns the id of the column's type, or of its elements', if that is an enum, and otherwise 0.
func (c storedColumn) enum() catalog.ID {
	if c.OID < types.FirstUserOID {
		return 0
	}
	return catalog.ID(c.OID &^ types.EnumArrayBit)
}

// withMembers returns a table or view whose enum columns have their types as they are in s. An entry's own have only the ids.
func (s *snapshot) withMembers(e *entry) catalog.Relation {
	if !slices.ContainsFunc(e.Columns, func(c storedColumn) bool { return c.enum() != 0 }) {
		return e.relation
	}
	relation := catalog.Copy(e.relation)
	for i, c := range e.Columns {
		if enum := s.get(c.enum()); enum != nil {
			relation.Describe().Columns[i].Type.Enum = enum.relation.(*catalog.Enum).Type.Enum
		}
	}
	return relation
}

// NewMembers returns the keys of the members that the transaction has added to enums that it did not create, by enum.
func (t *Txn) NewMembers() (added map[uint32][]string) {
	if t.alteredEnums == nil {
		return nil
	}
	added = map[uint32][]string{}
	before := t.temp.graft(t.base)
	for _, id := range t.alteredEnums {
		was, now := before.get(id), t.view.get(id)
		if was == nil || now == nil {
			continue
		}
		for _, member := range now.Members {
			if !slices.ContainsFunc(was.Members, func(old types.Member) bool { return old.Key == member.Key }) {
				added[uint32(id)] = append(added[uint32(id)], member.Key)
			}
		}
	}
	return added
}

// ByID returns a relation of the transaction's database, or nil.
func (t *Txn) ByID(id catalog.ID) catalog.Relation {
	if e := t.read().get(id); e != nil && e.relation != nil && t.view.get(e.Parent).Parent == t.database {
		return t.view.relationOf(e)
	}
	return nil
}

// RelationsIn lists the relations of a schema by name.
func (t *Txn) RelationsIn(schema string) (relations []catalog.Relation) {
	if parent := t.read().child(t.database, schema); parent != nil {
		for _, e := range t.view.children(parent.ID) {
			relations = append(relations, t.view.relationOf(e))
		}
	}
	return relations
}

// Attached returns the sequences and indexes that belong to a table, or the tables, partitions and indexes that use a sequence or an enum.
func (t *Txn) Attached(id catalog.ID) (relations []catalog.Relation) {
	for _, e := range t.read().findAll(key(id, byDependency)) {
		if e.PartitionOf != id && e.Query == "" {
			relations = append(relations, t.view.relationOf(e))
		}
	}
	return relations
}

// dropOrphans drops the sequences and indexes of the columns that a table, and so its partitions, no longer has.
func (t *Txn) dropOrphans(table *definition, cascade bool) error {
	var orphans []catalog.ID
	for queue := t.view.dependents(table.ID); len(queue) > 0; queue = queue[1:] {
		e := queue[0]
		if e.partition != nil {
			queue = append(queue, t.view.dependents(e.ID)...)
		}
		if slices.ContainsFunc(e.OfColumns, func(id catalog.ColumnID) bool {
			at := table.positionOf(id)
			return at < 0 || e.Identity && !table.Columns[at].Generation.IsIdentity()
		}) {
			orphans = append(orphans, e.ID)
		}
	}
	_, err := t.Drop(orphans, cascade)
	return err
}

// without returns a table less the columns, defaults and checks that need what is doomed, and names those.
// It returns nil if the table cannot do without them.
func (e *entry) without(doomed map[catalog.ID]bool) (_ *definition, lost []string) {
	d, isDoomed := *e.definition, func(id catalog.ID) bool { return doomed[id] }
	d.Columns = nil
	for _, c := range e.Columns {
		switch uses := slices.ContainsFunc(c.Uses, isDoomed); {
		case doomed[c.enum()] || uses && c.Generation == catalog.Computed:
			if slices.Contains(d.PartitionBy, c.ID) || slices.Contains(d.DistributedBy, c.ID) {
				return nil, nil
			}
			lost = append(lost, "column "+c.Name+" of "+e.label())
			continue
		case uses:
			c.Default, c.Uses, c.Generation = "", nil, ""
			lost = append(lost, "default value for column "+c.Name+" of "+e.label())
		}
		d.Columns = append(d.Columns, c)
	}
	dropped := func(id catalog.ColumnID) bool { return d.positionOf(id) < 0 }
	d.SortBy = slices.DeleteFunc(slices.Clone(d.SortBy), dropped)
	d.Constraints = slices.DeleteFunc(slices.Clone(d.Constraints), func(c storedConstraint) bool {
		if slices.ContainsFunc(c.Uses, isDoomed) {
			lost = append(lost, "constraint "+c.Name+" on "+e.label())
			return true
		}
		return slices.ContainsFunc(c.Columns, dropped)
	})
	return &d, lost
}

// CreateDatabase adds a database that has the schema public.
func (t *Txn) CreateDatabase(ctx context.Context, name string) (err error) {
	defer t.undoOnError(t.Savepoint(), &err)
	d := &definition{Kind: kindDatabase, Name: name}
	if err := t.define(ctx, d); err != nil {
		return err
	}
	return t.define(ctx, &definition{Kind: kindSchema, Parent: d.ID, Name: defaultSchema, Rights: access.PublicSchemaRights()})
}

// Databases lists the store's databases by name.
func (t *Txn) Databases() (databases []catalog.Database) {
	for _, e := range t.read().children(0) {
		if e.Kind == kindDatabase {
			databases = append(databases, catalog.Database{ID: e.ID, Name: e.Name, Comment: e.Comment})
		}
	}
	return databases
}

// DatabaseSize returns the bytes that the tables of any database take in the store.
func (t *Txn) DatabaseSize(database catalog.ID) (size int64) {
	for _, schema := range t.read().children(database) {
		for _, e := range t.view.children(schema.ID) {
			if e.Kind != kindTable {
				continue
			}
			for _, segment := range e.rows.contents().Segments {
				size += segment.Bytes
			}
		}
	}
	return size
}

// Rename gives a database or a schema another name.
func (t *Txn) Rename(id catalog.ID, name string) error {
	e := t.read().get(id)
	switch {
	case e == nil || e.relation != nil:
		return errGone(id)
	case e.Name == name:
		return errDuplicate(e)
	case isTemp(id):
		return sqlerr.Unsupported("renaming a temporary schema")
	}
	d := *e.definition
	d.Name = name
	return t.take(step{change: change{Replace: &d}, action: "rename " + e.label() + " to " + name})
}

// renameChildren defines a schema's relations again, since each has the schema's name in its own.
func (s *snapshot) renameChildren(schema catalog.ID) error {
	for _, e := range s.children(schema) {
		if err := s.define(e.definition); err != nil {
			return err
		}
	}
	return nil
}
