package statement

import "github.com/shoaldb/shoal/sql/catalog"

// Lock is LOCK TABLE. It takes the relations in order.
type Lock struct {
	Relations []catalog.ID
	// Mode is PostgreSQL's number, from 1 for ACCESS SHARE to 8 for ACCESS EXCLUSIVE.
	Mode   uint8
	NoWait bool
}

func (*Lock) step() {}
