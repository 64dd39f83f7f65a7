package plan

import (
	"github.com/shoaldb/shoal/sql/expr"
)

// FilterID identifies a dynamic filter within a statement.
type FilterID int32

// FilterSource is a dynamic filter as its join sees it: the set of values that Keys[Key].Right takes.
type FilterSource struct {
	ID  FilterID
	Key int
	// Global is set when a target is in another fragment. The parts that the join's peers have are then merged.
	Global bool
	// Partitioned says that peer i of n has every key whose hash is i modulo n, and perhaps others.
	Partitioned bool
}

// FilterTarget is a dynamic filter as a scan sees it: a row whose Key is not in the set can be dropped.
type FilterTarget struct {
	ID  FilterID
	Key *expr.Expr // over the scan's Read
}
