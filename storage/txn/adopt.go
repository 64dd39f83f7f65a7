package txn

import (
	"strconv"

	"github.com/shoaldb/shoal/sql/function"
)

// Adopt moves a REPEATABLE READ transaction that has done nothing yet to the snapshot of an earlier generation.
func (t *Txn) Adopt(env *function.Env, generation uint64) error {
	then, err := t.At(env, strconv.FormatUint(generation-min(generation, t.base.Inherited), 10))
	if err != nil {
		return err
	}
	t.snapshotFixed.Store(true)
	return t.moveTo(then.base, nil)
}
