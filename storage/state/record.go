package state

import (
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/envelope"
)

// What a new store has. The schema's id is the one that PostgreSQL gives it.
const (
	DefaultDatabase   = "shoal"
	DefaultDatabaseID = firstUserID - 1
	DefaultSchema     = "public"
	defaultSchemaID   = 2200
)

// Record is one object of the log.
type Record = commitlog.Record[Transaction]

// After returns the snapshot that a record makes of s.
func (s *Snapshot) After(r *Record) (_ *Snapshot, err error) {
	defer blameObject(commitlog.Name(r.Number), &err)
	next := s.Draft()
	next.Number, next.Time = r.Number, r.Time
	for _, t := range r.Transactions {
		for _, c := range t.Changes {
			if err := next.replay(c); sqlerr.Is(err, sqlerr.FeatureNotSupported) {
				return nil, err
			} else if err != nil {
				return nil, envelope.Damaged(commitlog.Name(r.Number), "It does not follow from the records before it: %s.", err)
			}
		}
	}
	return next, nil
}

// blameObject, when deferred, names the object whose contents made no sense to the code that trusted them.
func blameObject(name string, err *error) {
	if cause := recover(); cause != nil {
		*err = envelope.Damaged(name, "Its contents are inconsistent: %v.", cause)
	}
}

// Genesis returns the transaction of a new store's first record.
func Genesis(format int) Transaction {
	first := Transaction{Summary: "create the store", Changes: []Change{
		{Create: &Definition{ID: DefaultDatabaseID, Kind: KindDatabase, Name: DefaultDatabase}},
		{Create: &Definition{ID: defaultSchemaID, Kind: KindSchema, Parent: DefaultDatabaseID, Name: DefaultSchema}},
	}}
	if format > envelope.OldestFormat {
		first.Changes = append(first.Changes, Change{Format: format})
	}
	return first
}
