package txn

import (
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/state"
)

// An upsert claims the keys that it inserts, by their hashes. Two transactions that claim one conflict,
// and the loser, run again, finds the winner's row. What is not known exactly counts as every key.

// maxLoggedKeys is the most hashes that a claim has in the log. Its own node tests up to block.MaxExactKeys.
const maxLoggedKeys = 1 << 10

// claim makes the transaction conflict with any other that claims one of the keys in the table.
func (t *Txn) claim(table catalog.ID, keys block.Keys) error {
	if keys.Count == 0 {
		return nil
	}
	claim := &state.KeyClaim{Table: table}
	if keys.Hashes != nil {
		claim.Exact = keys.Hashes.Bitmap
	}
	if keys.Count <= maxLoggedKeys {
		claim.Hashes = keys.Hashes
	}
	return t.addSteps(step{Change: state.Change{Claim: claim}, action: t.steps[len(t.steps)-1].action})
}
