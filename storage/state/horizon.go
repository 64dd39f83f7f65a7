package state

import (
	"slices"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// lineage is what a snapshot knows of those before it.
type lineage struct {
	// Horizon is the first snapshot that may be read, or 0 for all. A transaction that began before it cannot commit.
	Horizon uint64
	// arrivals has the segments that records after the horizon brought, whether or not they are still in a table.
	arrivals *list[arrival]
	// Changed is the last record that did more than move the horizon, or a later one.
	Changed uint64
	// Definitions counts those that have been made or replaced since the checkpoint that it descends from.
	Definitions int64
	// Inherited counts the commits of the stores that this one is a backup of.
	Inherited uint64
}

type arrival struct {
	Record uint64 `json:"record"`
	Path   string `json:"path"`
}

// Generation is the snapshot's number, counted on from where its store was backed up, since the files keep their names.
func (s *Snapshot) Generation() uint64 { return s.Inherited + s.Number }

func (s *Snapshot) noteArrival(path string) {
	if path != "" {
		s.arrivals = s.arrivals.with(arrival{s.Number, path})
	}
}

func (s *Snapshot) moveHorizon(to uint64) {
	s.Horizon = max(s.Horizon, to)
	s.arrivals = listOf(slices.DeleteFunc(s.arrivals.oldestFirst(), func(a arrival) bool { return a.Record <= s.Horizon }))
}

// ErrBehindHorizon is the 40001 of a transaction that began before the horizon.
var ErrBehindHorizon = sqlerr.New(sqlerr.SerializationFailure, "could not serialize access because the snapshot is too old").
	WithDetail("This node could not renew its lease in time, and files that the transaction needs may have been deleted.").
	WithHint("The transaction might succeed if retried.")

// Arrived returns the paths of the segment indexes that records after the horizon have named.
func (s *Snapshot) Arrived() (paths []string) {
	for _, a := range s.arrivals.oldestFirst() {
		paths = append(paths, a.Path)
	}
	return paths
}
