package state

import (
	"bytes"
	"encoding/json"
	"iter"

	"github.com/shoaldb/shoal/sql/catalog"
)

// EncodedProposal is a Proposal as plain data, for another process of the same version.
type EncodedProposal struct {
	// Changes is their stored form, and Unstored has the rest of each.
	Changes                []byte
	Unstored               []Unstored
	Oldest, Seen, Followed uint64
	Autocommit             bool
	Reads                  Reads
}

// Unstored is the fields of a change, and of its parts, that only the rebase needs.
type Unstored struct {
	Automatic bool
	Inspected bool
	Moved     []catalog.ID
	From      *Counter
	// Own is one more than the place of a removal's own append among the changes, or 0.
	Own int
	// Checked is a claim's, and Deleted has that of each block that a compaction read.
	Checked uint64
	Deleted []uint64
}

// Encode leaves out only the Loaded of a compaction, which the receiver can read from the store.
func (p *Proposal) Encode() (*EncodedProposal, error) {
	stored, err := json.Marshal(p.Changes)
	if err != nil {
		return nil, err
	}
	e := &EncodedProposal{Changes: stored, Oldest: p.Oldest, Seen: p.Seen, Followed: p.Followed, Autocommit: p.Autocommit, Reads: p.Reads}
	places := map[*Addition]int{}
	for i, c := range p.Changes {
		u := Unstored{Automatic: c.Automatic, Inspected: c.Inspected, Moved: c.Moved, From: c.From}
		switch {
		case c.Append != nil:
			places[c.Append] = i + 1
		case c.Delete != nil:
			u.Own = places[c.Delete.Own]
		case c.Claim != nil:
			u.Checked = c.Claim.Checked
		case c.Compact != nil:
			for b := range c.Compact.sourceBlocks() {
				u.Deleted = append(u.Deleted, b.Deleted)
			}
		}
		e.Unstored = append(e.Unstored, u)
	}
	return e, nil
}

// Decode reverses Encode.
func (e *EncodedProposal) Decode() (Proposal, error) {
	p := Proposal{Oldest: e.Oldest, Seen: e.Seen, Followed: e.Followed, Autocommit: e.Autocommit, Reads: e.Reads}
	decoder := json.NewDecoder(bytes.NewReader(e.Changes))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&p.Changes); err != nil {
		return p, err
	}
	for i := range p.Changes {
		c, u := &p.Changes[i], e.Unstored[i]
		c.Automatic, c.Inspected, c.Moved, c.From = u.Automatic, u.Inspected, u.Moved, u.From
		switch {
		case u.Own != 0:
			c.Delete.Own = p.Changes[u.Own-1].Append
		case c.Claim != nil:
			c.Claim.Checked = u.Checked
		case c.Compact != nil:
			for b := range c.Compact.sourceBlocks() {
				b.Deleted, u.Deleted = u.Deleted[0], u.Deleted[1:]
			}
		}
	}
	return p, nil
}

func (c *Compaction) sourceBlocks() iter.Seq[*SourceBlock] {
	return func(yield func(*SourceBlock) bool) {
		for _, from := range c.From {
			for i := range from.Blocks {
				if !yield(&from.Blocks[i]) {
					return
				}
			}
		}
	}
}
