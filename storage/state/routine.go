package state

import "github.com/shoaldb/shoal/sql/catalog"

// afterRoutineName ends a routine's name in the index. No name has it, so a routine is no relation's namesake.
const afterRoutineName = "\x00"

// Routines returns the overloads of a name in a schema, or for no name, all of the schema's routines.
func (s *Snapshot) Routines(schema catalog.ID, name string) (routines []*catalog.Routine) {
	if name != "" {
		name += afterRoutineName
	}
	for _, e := range s.findAll(key(schema, byName+name)) {
		if routine, is := e.Relation.(*catalog.Routine); is {
			routines = append(routines, routine)
		}
	}
	return routines
}
