package txn

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/state"
)

// firstTempID starts the ids that a node gives out by itself, since the log never has them.
const firstTempID = 1 << 31

func isTemp(id catalog.ID) bool { return id >= firstTempID }

// Temp is one session's temporary schema. Its entries are grafted onto each snapshot
// that the session's transactions see, and their changes stay out of the log.
// Only one transaction at a time may change it.
type Temp struct {
	manager *Manager
	// entries has the schema first.
	entries []*state.Entry
	objects map[catalog.ID][]string // by table, or under 0 once their table is not known
	// pin is nil while there are no objects.
	pin *pin
	// sizes remembers those of the definitions, for Size.
	sizes map[*state.Definition]int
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
	delete(t.objects, table)
	if len(t.objects) == 0 && t.pin != nil {
		t.manager.lease.release(t.pin)
		t.pin = nil
	}
}

// Uses returns the permanent objects that the schema's relations cannot be without, as they were
// last committed and as a transaction, which may be nil, has them.
func (t *Temp) Uses(open *Txn) (ids []catalog.ID) {
	entries := t.entries
	if open != nil {
		if schema := open.working.Child(open.database, catalog.TempSchema); schema != nil {
			entries = slices.Concat(entries, open.working.Children(schema.ID))
		}
	}
	for _, e := range entries {
		ids = append(ids, e.Needs()...)
	}
	return slices.DeleteFunc(ids, isTemp)
}

// graft returns a working snapshot of s, with the entries of t, which may be nil.
func (t *Temp) graft(s *state.Snapshot) *state.Snapshot {
	if t == nil {
		return s.Overlay(nil)
	}
	return s.Overlay(t.entries)
}

// keep takes the schema as a transaction has left it.
func (t *Temp) keep(committed *Txn) {
	t.entries = nil
	if schema := committed.working.Child(committed.database, catalog.TempSchema); schema != nil {
		t.entries = append([]*state.Entry{schema}, committed.working.Children(schema.ID)...)
	}
	for _, s := range committed.steps {
		if s.Append != nil && isTemp(s.Append.Table) && len(s.objects) > 0 {
			t.objects[s.Append.Table] = append(t.objects[s.Append.Table], s.objects...)
			if lease := t.manager.lease; t.pin == nil {
				t.pin = lease.take(&pin{number: lease.numberOf(committed.pin), temp: true})
			}
		}
		// Attaching and detaching leave the blocks of one file in two tables.
		for _, id := range s.moves {
			if files := t.objects[id]; files != nil {
				t.objects[0] = append(t.objects[0], files...)
				delete(t.objects, id)
			}
		}
		for _, id := range append([]catalog.ID{s.Truncate}, s.Drop...) {
			if id != 0 {
				t.discard(id)
			}
		}
	}
}

// permanent returns the steps less what they do to temporary relations.
func permanent(steps []step) (kept []step) {
	for _, s := range steps {
		if slices.ContainsFunc(s.Drop, isTemp) {
			s.Drop = slices.DeleteFunc(slices.Clone(s.Drop), isTemp)
			if len(s.Drop) == 0 {
				continue
			}
		}
		if !isTemp(s.Subject()) {
			kept = append(kept, s)
		}
	}
	return kept
}

// checkLifetime refuses a definition that would tie what is temporary to what is not.
func checkLifetime(d *state.Definition) error {
	temporary := isTemp(d.Parent)
	switch {
	case d.Kind == state.KindSchema:
		return nil
	case isTemp(d.ID) != temporary:
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot move objects into or out of temporary schemas")
	case !temporary && slices.ContainsFunc(d.Needs(), isTemp):
		return sqlerr.New(sqlerr.InvalidTableDefinition, `%s "%s" uses a temporary relation, so it must be temporary`, d.Kind, d.Name)
	case !temporary && slices.ContainsFunc(d.Constraints, func(c state.Constraint) bool { return isTemp(c.References) }):
		return sqlerr.New(sqlerr.InvalidTableDefinition, "constraints on permanent tables may reference only permanent tables")
	case temporary && slices.ContainsFunc(d.Referenced(), func(id catalog.ID) bool { return !isTemp(id) }):
		return sqlerr.New(sqlerr.InvalidTableDefinition, "constraints on temporary tables may reference only temporary tables")
	default:
		return nil
	}
}

// schemaFor is schema for a relation that is being created. It makes the temporary schema when that is first needed.
func (t *Txn) schemaFor(name string) (*state.Entry, error) {
	if name == catalog.TempSchema && t.temp != nil && !t.HasSchema(name) {
		d := &state.Definition{ID: t.manager.newTempID(), Kind: state.KindSchema, Parent: t.database, Name: name}
		if err := t.addSteps(step{Change: state.Change{Create: d}}); err != nil {
			return nil, err
		}
	}
	return t.schema(name)
}

func (m *Manager) newTempID() catalog.ID { return catalog.ID(m.tempIDs.Add(1)) | firstTempID }
