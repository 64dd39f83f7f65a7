package spill

import (
	"sync"

	"github.com/shoaldb/shoal/exec/arrowio"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Chunk is some rows that go to disk and come back together. Its methods are safe for concurrent use.
type Chunk struct {
	Rows int
	Size int // in memory

	spiller *Spiller
	columns []types.Type

	mu      sync.Mutex
	table   Rows // nil once the rows are only on disk
	batch   *vector.Batch
	readers int
	written *extent
}

// Rows is a table that a chunk can take over.
type Rows interface {
	Batch() *vector.Batch
	Size() int
	Free()
}

// NewCodedTable returns a table to gather a chunk's rows in.
func (s *Spiller) NewCodedTable(columns []types.Type) *vector.CodedTable {
	return vector.NewCodedTable(columns, s.task.Account)
}

// NewTable is NewCodedTable for rows that are worked on while they are gathered.
func (s *Spiller) NewTable(columns []types.Type) *vector.Table {
	return vector.NewTable(columns, s.task.Account)
}

// NewChunk takes over a table of either kind.
func (s *Spiller) NewChunk(columns []types.Type, table Rows) *Chunk {
	batch := table.Batch()
	return &Chunk{Rows: batch.Len, Size: table.Size(), spiller: s, columns: columns, table: table, batch: batch}
}

// Spill moves the rows to disk, unless they are there or have been freed.
func (c *Chunk) Spill() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.written != nil || c.table == nil {
		return nil
	}
	const framing = 512
	account := c.spiller.task.Account
	scratch := memory.Make[byte](account, c.Size+framing*(1+len(c.columns)))
	defer memory.Free(account, scratch)
	at, err := c.spiller.write(arrowio.NewEncoder(c.columns).Append(scratch[:0], c.batch))
	if err != nil {
		return err
	}
	c.written = &at
	c.evict()
	return nil
}

func (c *Chunk) evict() {
	if c.table != nil && c.written != nil && c.readers == 0 {
		c.table.Free()
		c.table, c.batch = nil, nil // the view would keep small columns, which are on the heap
	}
}

// Open returns the rows, which last until done is called.
func (c *Chunk) Open() (rows *vector.Batch, done func(), err error) {
	c.mu.Lock()
	if c.table != nil {
		defer c.mu.Unlock()
		c.readers++
		return c.batch, c.unpin, nil
	}
	at := *c.written
	c.mu.Unlock()
	message, err := c.spiller.read(at)
	done = func() { memory.Free(c.spiller.task.Account, message) }
	if err == nil {
		rows, err = arrowio.NewDecoder(c.columns).Decode(message)
	}
	if err != nil {
		done()
		return nil, nil, err
	}
	return rows, done, nil
}

func (c *Chunk) unpin() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.readers--
	c.evict()
}

// Read lends the rows to use.
func (c *Chunk) Read(use func(*vector.Batch) error) error {
	rows, done, err := c.Open()
	if err != nil {
		return err
	}
	defer done()
	return use(rows)
}

// Free gives back the chunk's memory and disk. Nobody may be reading it.
func (c *Chunk) Free() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.table != nil {
		c.table.Free()
	}
	if c.written != nil {
		c.spiller.file.Discard(c.written.offset, c.written.stored)
	}
	c.table, c.batch, c.written = nil, nil, nil
}

// Stream returns a function that gives the rows of each chunk in turn, and then nil.
// Each call frees the chunk that the last one gave.
func Stream(chunks []*Chunk) func() (*vector.Batch, error) {
	var done func()
	return func() (rows *vector.Batch, err error) {
		if done != nil {
			done()
			chunks[0].Free()
			chunks, done = chunks[1:], nil
		}
		if len(chunks) > 0 {
			rows, done, err = chunks[0].Open()
		}
		return rows, err
	}
}
