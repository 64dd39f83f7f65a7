package catalog

import (
	"slices"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// KeyUse is what a write has done with values of a key. Its text is stored.
type KeyUse string

// The uses.
const (
	KeyAdded      KeyUse = "added"      // put them into a unique key
	KeyRemoved    KeyUse = "removed"    // taken them out of a key that a foreign key refers to
	KeyReferenced KeyUse = "referenced" // put them into a foreign key
)

// Opposite returns the use of a value that two transactions cannot make beside this one.
func (u KeyUse) Opposite() KeyUse {
	switch u {
	case KeyRemoved:
		return KeyReferenced
	case KeyReferenced:
		return KeyRemoved
	}
	return u
}

// ErrAffectedTwice is the error of an upsert that proposes one key twice. Other writes make sure beforehand that they change a row once.
var ErrAffectedTwice = sqlerr.New(sqlerr.CardinalityViolation, "ON CONFLICT DO UPDATE command cannot affect row a second time").
	WithHint("Ensure that no rows proposed for insertion within the same command have duplicate constrained values.")

// Cause is the kind of statement that has made a Claim, as far as checking it must know.
type Cause uint8

// The causes.
const (
	ByWrite      Cause = iota // one that stores the rows
	ByDelete                  // one that deletes them
	ByUpsert                  // ON CONFLICT DO UPDATE, which has found that the table lacks the values
	BySkipping                // ON CONFLICT DO NOTHING, which has also found that they differ
	ByDefinition              // DDL that moves whole tables or partitions. It sets off no action, and is never deferred
	ByValidation              // DDL that declares the key valid
)

// Claim says that a statement has used values of a key in a way that may break it. It is checked once the statement's
// rows are in its transaction, and again before the commit if another transaction may have made the opposite use.
type Claim struct {
	Key   Key
	Use   KeyUse
	Cause Cause
	// On is the table that the values are a unique key of. It is not a partition.
	On ID

	// Rows is the transition table: it has every row concerned, and maybe others. Nil stands for the whole table as it is when checked.
	Rows *Contents
	// Columns are those of Rows that matter: the key's, or for KeyRemoved the referenced ones and then any Successors.
	Columns []Column
	// Few, unless nil, is the rows themselves.
	Few [][]types.Value
	// Distinct, unless nil, says that the write has seen its values to differ.
	Distinct *DistinctRange
}

// DistinctRange describes some values of a key that all differ.
type DistinctRange struct {
	Count int64
	// Least and Greatest are those of the key's first column.
	Least, Greatest types.Value
}

// MaxFewRows is the most rows that a claim has at hand. Its checks then look them up as constants.
const MaxFewRows = 32

// Successor returns the column of a transition table that has the new values of one whose old values it has too.
func Successor(column Column) Column {
	const beyondAllColumns = 1 << 24
	return Column{ID: column.ID + beyondAllColumns, Name: "new " + column.Name, Type: column.Type}
}

// Action returns what the claim sets off.
func (c *Claim) Action() ReferentialAction {
	switch {
	case c.Use != KeyRemoved || c.Cause == ByDefinition:
		return NoAction
	case c.Cause == ByDelete:
		return c.Key.OnDelete
	}
	return c.Key.OnUpdate
}

// MergeClaims returns claims that say the same as some others, with one for all that differ only in their rows.
// They are for checking later, when some of those may be gone.
func MergeClaims(claims []Claim) (merged []Claim) {
	sameColumn := func(a, b Column) bool { return a.ID == b.ID && a.Type == b.Type }
	for _, c := range claims {
		at := slices.IndexFunc(merged, func(m Claim) bool {
			return m.Key.Table == c.Key.Table && m.Key.Name == c.Key.Name && m.Key.SameKey(c.Key.Constraint) && m.Use == c.Use && m.Cause == c.Cause &&
				m.Rows != nil && slices.EqualFunc(m.Columns, c.Columns, sameColumn)
		})
		switch {
		case c.Rows == nil:
			merged = append(merged, c)
			continue
		case at < 0:
			at, merged = len(merged), append(merged, c)
			merged[at].Rows, merged[at].Distinct = &Contents{Stats: c.Rows.Stats}, nil
		case merged[at].Few != nil && c.Few != nil && len(merged[at].Few)+len(c.Few) <= MaxFewRows:
			merged[at].Few = slices.Concat(merged[at].Few, c.Few)
		default:
			merged[at].Few, merged[at].Rows.Stats = nil, nil
		}
		for _, segment := range c.Rows.Segments {
			merged[at].Rows.Append(*segment)
		}
	}
	return merged
}

// Append adds a segment under the next number. It is for contents that are no table's, whose rows need no ids.
func (c *Contents) Append(segment Segment) {
	segment.Number, segment.FirstBlock = int64(len(c.Segments)), int64(c.Blocks)
	c.Put(&segment)
}
