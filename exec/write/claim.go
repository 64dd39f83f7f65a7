package write

import (
	"slices"
	"sync"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/object"
)

// claim gathers what a write has to say for one of its node's Claims. It is safe for concurrent use.
type claim struct {
	*plan.Claim
	// kept writes the transition table. It is nil if the rows that are stored serve as that.
	kept *writer

	mu   sync.Mutex
	keys block.Keys
	// workers has what each has seen of the order of the values.
	workers []*ascents
}

func (w *writer) addClaims(store object.Store) {
	for i := range w.node.Claims {
		c := &claim{Claim: &w.node.Claims[i]}
		if c.Kept != nil {
			table := &catalog.Table{
				Header:       catalog.Header{ID: w.table.ID, Name: w.table.Name, Columns: c.Columns},
				RowsPerBlock: catalog.DefaultRowsPerBlock, BlocksPerSegment: catalog.DefaultBlocksPerSegment,
			}
			c.kept = newWriter(w.task, &plan.Write{Table: table}, store)
		}
		w.claims = append(w.claims, c)
		read := expr.And(slices.Concat(c.Hashed, c.Kept, []*expr.Expr{c.When})...).Columns()
		for _, column := range w.node.Input.Columns() {
			if read.Has(column.ID) && plan.Position(w.columns, column.ID) < 0 {
				w.columns = append(w.columns, column)
			}
		}
	}
}

// finish adds the claim to a receipt.
func (c *claim) finish(receipt *block.Receipt) error {
	c.keys.Sort()
	done := block.Claim{Table: c.On, Use: c.Use, Keys: c.keys}
	if !slices.ContainsFunc(c.workers, func(a *ascents) bool { return a.broken }) {
		for _, a := range c.workers {
			done.Ascents = append(done.Ascents, a.list...)
		}
	}
	if c.kept != nil && c.keys.Count > 0 {
		rows, err := c.kept.finish()
		if err != nil {
			return err
		}
		done.Segments, done.Objects = rows.Segments, rows.Objects
	}
	receipt.Claims, receipt.Objects = append(receipt.Claims, done), slices.Concat(receipt.Objects, done.Objects)
	return nil
}

// claimer is one local sink's way to a claim.
type claimer struct {
	*claim
	when           *expr.Filter
	hashed, values *expr.Program
	// keeping is nil unless the claim has a transition table of its own.
	keeping pipeline.LocalSink
	picker  vector.BatchPicker
	hasher  vector.Hasher
	// inexact is set once the claim has too many keys for their hashes to matter.
	inexact bool
	worker  *pipeline.Worker
	order   ascents
}

func (w *writer) newClaimer(c *claim, worker *pipeline.Worker) *claimer {
	env := w.task.Env
	local := &claimer{claim: c, when: expr.NewFilter(env, c.When, w.columns), hashed: expr.Compile(env, c.Hashed, w.columns)}
	local.worker, local.order.broken = worker, !c.Ordered
	c.mu.Lock()
	c.workers = append(c.workers, &local.order)
	c.mu.Unlock()
	if c.kept != nil {
		local.values, local.keeping = expr.Compile(env, c.Kept, w.columns), c.kept.openLocalSink(worker)
	}
	return local
}

func (c *claimer) push(b *vector.Batch) error {
	rows, err := c.when.Rows(b)
	if err != nil || len(rows) == 0 {
		return err
	}
	if len(rows) < b.Len {
		b = c.picker.Pick(b.Columns, rows)
	}
	keys := block.Keys{Count: b.Len}
	if !c.inexact || !c.order.broken {
		key, err := c.hashed.Eval(b)
		if err != nil {
			return err
		}
		c.order.add(key[:len(key)-1], b.Len, c.worker.Morsel)
		if !c.inexact {
			keys.Hashes = c.hasher.Hash(key, b.Len)
		}
	}
	c.mu.Lock()
	c.keys.Add(keys)
	c.inexact = c.keys.Hashes == nil
	c.mu.Unlock()
	if c.keeping == nil {
		return nil
	}
	values, err := c.values.Eval(b)
	if err != nil {
		return err
	}
	return c.keeping.Push(&vector.Batch{Len: b.Len, Columns: values})
}
