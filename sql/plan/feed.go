package plan

import "github.com/shoaldb/shoal/sql/value/vector"

// Feed cuts an input into morsels. Next is called by one worker at a time and may
// block; it returns nil at the end. The morsels then run in parallel.
type Feed interface {
	Next() (Morsel, error)
}

// Morsel produces some consecutive rows of a Feed, in batches of any length.
type Morsel func(emit func(*vector.Batch) error) error
