package state

import (
	"bytes"
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
)

// A table's policies are a part of its rights, so they have keys of their own: no replacement of its definition knows of them.

// byPolicy follows an object's id in a key, before that of a table whose policies name it.
const byPolicy = "p"

func (d *Definition) policyKeys() (keys [][]byte) {
	for _, id := range d.RowSecurity.Uses() {
		keys = append(keys, append(key(id, byPolicy), key(d.ID, "")...))
	}
	return keys
}

// WithPoliciesUsing returns the tables whose policies name an object.
func (s *Snapshot) WithPoliciesUsing(id catalog.ID) []*Entry { return s.findAll(key(id, byPolicy)) }

func (a authority) WithPoliciesUsing(id catalog.ID) (tables []*access.Object) {
	for _, e := range a.current(func(s *Snapshot) []*Entry { return s.WithPoliciesUsing(id) }) {
		tables = append(tables, e.asObject())
	}
	return tables
}

// indexPolicies gives an entry that had the old rights the keys of its new ones.
func (s *Snapshot) indexPolicies(old, secured *Definition) error {
	if slices.Equal(old.RowSecurity.Uses(), secured.RowSecurity.Uses()) {
		return nil
	}
	for _, id := range secured.RowSecurity.Uses() {
		if s.Get(id) == nil {
			return ErrGone(id)
		}
	}
	e := *s.Get(old.ID)
	for _, lost := range old.policyKeys() {
		e.keys = slices.DeleteFunc(slices.Clone(e.keys), func(k []byte) bool { return bytes.Equal(k, lost) })
		s.index, _, _ = s.index.Delete(lost)
	}
	e.keys = slices.Concat(e.keys, secured.policyKeys())
	s.addUnlisted(&e)
	return nil
}
