package plan

import "github.com/shoaldb/shoal/sql/access"

// Guarded is a node that reads or writes a relation. Package authorize refuses one that has not been stamped with its need.
type Guarded interface {
	Node
	Need() access.Need
}

// stamp is unexported so that it is not sent to peers.
type stamp struct{ need access.Need }

// Stamp says what permission the node takes.
func (s *stamp) Stamp(need access.Need) { s.need = need }

// Need returns what it was stamped with.
func (s *stamp) Need() access.Need { return s.need }
