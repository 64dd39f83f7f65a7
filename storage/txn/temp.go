package txn

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
)

// firstTempID starts the ids that a node gives out by itself, since the log never holds them.
const firstTempID = 1 << 31

func isTemp(id catalog.ID) bool { return id >= firstTempID }

// Temp is one session's temporary schema. Its entries are grafted onto each snapshot
// that the session's transactions see, and their changes stay out of the log.
// Only one transaction at a time may change it.
type Temp struct {
	manager *Manager
	// entries has the schema first.
	entries []*entry
	objects map[catalog.ID][]string // by table
	// hold is nil while there are no objects.
	hold *snapshotHold
}

// NewTemp returns an empty temporary schema.
func (m *Manager) NewTemp() *Temp { return &Temp{manager: m, objects: map[catalog.ID][]string{}} }

// Clear drops everything in the schema, and deletes its files. No transaction may be using it.
func (t *Temp) Clear() {
	for id := range t.objects {
		t.discard(id)
	}
	t.entries = nil
}

func (t *Temp) discard(table catalog.ID) {
	block.Discard(t.manager.store, t.objects[table])
	if delete(t.objects, table); len(t.objects) == 0 && t.hold != nil {
		t.manager.lease.release(t.hold)
		t.hold = nil
	}
}

// Uses returns the lasting objects that the schema's relations cannot be without, as they were
// last committed and as a transaction, which may be nil, has them.
func (t *Temp) Uses(open *Txn) (ids []catalog.ID) {
	entries := t.entries
	if open != nil {
		if schema := open.view.child(open.database, catalog.TempSchema); schema != nil {
			entries = slices.Concat(entries, open.view.children(schema.ID))
		}
	}
	for _, e := range entries {
		ids = append(ids, e.needs()...)
	}
	return slices.DeleteFunc(ids, isTemp)
}

// graft returns s with the entries of t, which may be nil.
func (t *Temp) graft(s *snapshot) *snapshot {
	if t == nil || len(t.entries) == 0 {
		return s
	}
	s = s.draft()
	for _, e := range t.entries {
		s.add(e)
	}
	return s
}

// keep takes the schema as a transaction has left it.
func (t *Temp) keep(committed *Txn) {
	t.entries = nil
	if schema := committed.view.child(committed.database, catalog.TempSchema); schema != nil {
		t.entries = append([]*entry{schema}, committed.view.children(schema.ID)...)
	}
	for _, s := range committed.steps {
		if s.Append != nil && isTemp(s.Append.Table) && len(s.objects) > 0 {
			t.objects[s.Append.Table] = append(t.objects[s.Append.Table], s.objects...)
			if lease := t.manager.lease; t.hold == nil {
				t.hold = lease.take(&snapshotHold{number: lease.numberOf(committed.hold), temp: true})
			}
		}
		for _, id := range append([]catalog.ID{s.Truncate}, s.Drop...) {
			t.discard(id)
		}
	}
}

// subject returns what a change other than a drop is to.
func (c change) subject() catalog.ID {
	switch {
	case c.Create != nil:
		return c.Create.ID
	case c.Replace != nil:
		return c.Replace.ID
	case c.Secure != nil:
		return c.Secure.ID
	case c.Append != nil:
		return c.Append.Table
	case c.Delete != nil:
		return c.Delete.Table
	case c.Advance != nil:
		return c.Advance.Sequence
	case c.Claim != nil:
		return c.Claim.Table
	default:
		return c.Truncate
	}
}

// lasting returns the steps less what they do to temporary relations.
func lasting(steps []step) (kept []step) {
	for _, s := range steps {
		if slices.ContainsFunc(s.Drop, isTemp) {
			if s.Drop = slices.DeleteFunc(slices.Clone(s.Drop), isTemp); len(s.Drop) == 0 {
				continue
			}
		}
		if !isTemp(s.subject()) {
			kept = append(kept, s)
		}
	}
	return kept
}

// checkLifetime refuses a definition that would tie what is temporary to what is not.
func checkLifetime(d *definition) error {
	temporary := isTemp(d.Parent)
	switch {
	case d.Kind == kindSchema:
		return nil
	case isTemp(d.ID) != temporary:
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot move objects into or out of temporary schemas")
	case temporary && (d.Strategy != "" || d.Kind == kindPartition):
		return sqlerr.Unsupported("partitioning a temporary table")
	case !temporary && slices.ContainsFunc(d.needs(), isTemp):
		return sqlerr.New(sqlerr.InvalidTableDefinition, `%s "%s" uses a temporary relation, so it must be temporary`, d.Kind, d.Name)
	case !temporary && slices.ContainsFunc(d.Constraints, func(c storedConstraint) bool { return isTemp(c.References) }):
		return sqlerr.New(sqlerr.InvalidTableDefinition, "constraints on permanent tables may reference only permanent tables")
	default:
		return nil
	}
}

// schemaFor is schema for a relation that is being created. It makes the temporary schema when that is first needed.
func (t *Txn) schemaFor(name string) (*entry, error) {
	if name == catalog.TempSchema && t.temp != nil && !t.HasSchema(name) {
		d := &definition{ID: t.manager.newTempID(), Kind: kindSchema, Parent: t.database, Name: name}
		if err := t.take(step{change: change{Create: d}}); err != nil {
			return nil, err
		}
	}
	return t.schema(name)
}

func (m *Manager) newTempID() catalog.ID { return catalog.ID(m.tempIDs.Add(1)) | firstTempID }
