package txn

import "github.com/shoaldb/shoal/sql/catalog"

// Routines returns the overloads of a name, or if only its schema is given, all of that schema's routines.
func (t *Txn) Routines(name catalog.Name) []*catalog.Routine {
	if schema := t.read().Child(t.database, name.Schema); schema != nil {
		return t.working.Routines(schema.ID, name.Name)
	}
	return nil
}
