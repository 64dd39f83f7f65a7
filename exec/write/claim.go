package write

import (
	"sync"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
)

// claims gathers the keys that an upsert inserts. It is safe for concurrent use.
type claims struct {
	mu   sync.Mutex
	list block.KeyList
}

// claimer is one local sink's way to one of the node's Claims.
type claimer struct {
	when   *expr.Filter
	key    *expr.Program
	picker vector.BatchPicker
	hasher vector.Hasher
}

func (w *writer) newClaimers() (all []*claimer) {
	for _, claim := range w.node.Claims {
		all = append(all, &claimer{when: expr.NewFilter(w.task.Env, claim.When, w.columns), key: expr.Compile(w.task.Env, claim.Key, w.columns)})
	}
	return all
}

func (c *claimer) claim(b *vector.Batch, into *claims) error {
	rows, err := c.when.Rows(b)
	if err != nil || len(rows) == 0 {
		return err
	}
	if len(rows) < b.Len {
		b = c.picker.Pick(b.Columns, rows)
	}
	key, err := c.key.Eval(b)
	if err != nil {
		return err
	}
	hashes := c.hasher.Hash(key, b.Len)[:b.Len]
	into.mu.Lock()
	defer into.mu.Unlock()
	into.list.Add(hashes)
	return nil
}
