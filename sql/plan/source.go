package plan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
)

// Source is what a Scan reads: a *Stored table, a user's *Files, the client's *Stdin, or a *Computed relation.
// It is immutable. Package exec/scan has the reader of each.
type Source interface {
	Name(withSchema bool) string
	Columns() []catalog.Column
	// EstimatedRows returns false if nothing is known.
	EstimatedRows() (float64, bool)
	// Shared reports whether any node can read a part of it. Otherwise the coordinator reads it all.
	Shared() bool
	// Heavy reports whether reading it is work that must wait for admission.
	Heavy() bool
	forPeers() Source
}

// Stored is a table, with the rows that it has in the statement's snapshot.
type Stored struct {
	Table *catalog.Table
	// Contents is nil where each node is told its Shares instead.
	Contents *catalog.Contents
	// KeyExpressions has, for pruning, those of Table's Partitioning.Parts that are not columns. They read each column by its id in the table.
	KeyExpressions []*expr.Expr
}

func (s *Stored) Name(withSchema bool) string { return tableName(s.Table, withSchema) }
func (s *Stored) Columns() []catalog.Column   { return s.Table.Columns }
func (s *Stored) Shared() bool                { return true }
func (s *Stored) Heavy() bool                 { return true }

// forPeers leaves out the partitions, which have been pruned by now. A peer needs only to know
// the number of buckets in those that it reads, where that is not the table's.
func (s *Stored) forPeers() Source {
	table, all := *s.Table, s.Table.Partitioning
	table.Parent, table.Partitioning = nil, catalog.Partitioning{Strategy: all.Strategy, Key: all.Key}
	var read []*catalog.Partition
	if s.Contents == nil {
		read = slices.Collect(all.All())
	} else if len(all.Partitions) > 0 {
		for _, tablet := range s.Contents.Tablets() {
			read = append(read, all.Partition(tablet.Partition))
		}
		read = slices.Compact(read)
	}
	for _, p := range read {
		if p != nil && p.Buckets != table.Distribution.Buckets {
			table.Partitioning.Partitions = append(table.Partitioning.Partitions, &catalog.Partition{ID: p.ID, Buckets: p.Buckets})
		}
	}
	return &Stored{Table: &table}
}

func (s *Stored) EstimatedRows() (float64, bool) {
	if s.Contents == nil {
		return 0, false
	}
	return float64(s.Contents.Rows), true
}

// Computed is a system relation. It needs no admission, so that it answers when the node is busiest.
type Computed struct{ Relation *catalog.Virtual }

func (c *Computed) Name(bool) string               { return c.Relation.Name.String() }
func (c *Computed) Columns() []catalog.Column      { return c.Relation.Columns }
func (c *Computed) EstimatedRows() (float64, bool) { return 0, false }
func (c *Computed) Shared() bool                   { return false }
func (c *Computed) Heavy() bool                    { return false }
func (c *Computed) forPeers() Source               { return nil }

// Stdin is the rows that the client sends for COPY FROM. They can be read only once.
// It needs no admission: the client sets the pace, and may pause for ever.
type Stdin struct {
	Fields []catalog.Column
	Copy   Copy
	// Binary is what the client is told of the format.
	Binary bool
}

func (s *Stdin) Name(bool) string               { return "STDIN" }
func (s *Stdin) Columns() []catalog.Column      { return s.Fields }
func (s *Stdin) EstimatedRows() (float64, bool) { return 0, false }
func (s *Stdin) Shared() bool                   { return false }
func (s *Stdin) Heavy() bool                    { return false }
func (s *Stdin) forPeers() Source               { return nil }

// Copy says how COPY FROM reads its input.
type Copy struct {
	// Table is the name that errors give, and MorselRows its rows_per_block.
	Table      string
	MorselRows int
	Options    []CopyOption
	// Defaults, which only the option DEFAULT needs, has each field's default or nil.
	Defaults []*expr.Expr
	// Checks, unless nil, has each field's or nil. A reader that applies them can name or skip the line at fault.
	Checks []*expr.Check
}

// CopyOption is one of COPY's, as parse.Option describes it.
type CopyOption struct {
	Name, Value string
	Columns     []string
}
