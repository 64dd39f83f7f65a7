package catalog

import (
	"iter"
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
)

// PartitionColumn is what a partition has of its own for one of its table's columns.
type PartitionColumn struct {
	ID      ColumnID
	NotNull bool
	// Default and Uses count unless the table's column is an identity or generated.
	Default string
	Uses    []ID
}

// Member returns one of a table's partitions as a table.
func (t *Table) Member(p *Partition) *Table {
	member := *t
	member.ID, member.Name, member.Comment, member.Parent = p.ID, p.Name, "", t
	member.Distribution.Buckets, member.Partitioning = p.Buckets, p.Partitioning
	if p.Columns != nil {
		member.arrange(p.arranged(t.Columns))
	}
	if p.Verified != nil {
		member.Constraints = slices.Clone(t.Constraints)
		for i, c := range t.Constraints {
			member.Constraints[i].Unverified = c.Unverified && !slices.Contains(p.Verified, c.Name)
		}
	}
	for _, check := range p.Checks {
		if !slices.ContainsFunc(check.Columns, func(id ColumnID) bool { return t.Position(id) < 0 }) {
			member.Constraints = append(slices.Clip(member.Constraints), check)
		}
	}
	return &member
}

// Members yields the partitions at every depth as tables, each before its own.
func (t *Table) Members() iter.Seq[*Table] {
	return func(yield func(*Table) bool) { t.walkMembers(yield) }
}

func (t *Table) walkMembers(yield func(*Table) bool) bool {
	for _, p := range t.Partitioning.Partitions {
		if member := t.Member(p); !yield(member) || !member.walkMembers(yield) {
			return false
		}
	}
	return true
}

// Bound returns that of a table which is a partition.
func (t *Table) Bound() Bound { return t.Parent.Partitioning.Partition(t.ID).Bound }

// Includes reports whether an id is the table's, or that of a partition beneath it.
func (t *Table) Includes(id ID) bool { return id == t.ID || t.Partitioning.Partition(id) != nil }

// arranged returns the table's columns as the partition has them. Those that it does not list come last.
func (p *Partition) arranged(inherited []Column) (columns []Column) {
	rest := Header{Columns: slices.Clone(inherited)}
	for _, own := range p.Columns {
		at := rest.Position(own.ID)
		if at < 0 {
			continue
		}
		column := rest.Columns[at]
		column.NotNull = column.NotNull || own.NotNull
		if column.Generated == "" {
			column.Default, column.Uses = own.Default, own.Uses
		}
		columns, rest.Columns = append(columns, column), slices.Delete(rest.Columns, at, at+1)
	}
	return append(columns, rest.Columns...)
}

// arrange gives a table the same columns in another order.
func (t *Table) arrange(columns []Column) {
	was := t.Columns
	t.Columns = columns
	moved := func(positions []int) (now []int) {
		for _, position := range positions {
			now = append(now, t.Position(was[position].ID))
		}
		return now
	}
	t.SortBy, t.Distribution.Columns = moved(t.SortBy), moved(t.Distribution.Columns)
}

// InStoredOrder returns the table with its columns in the order of its blocks, which for
// a partition is that of its root. positions says where each of them is in t.
func (t *Table) InStoredOrder() (stored *Table, positions []int) {
	order := t.Root().Columns
	columns := make([]Column, len(order))
	for i, column := range order {
		positions = append(positions, t.Position(column.ID))
		columns[i] = t.Columns[positions[i]]
	}
	stored = new(*t)
	stored.arrange(columns)
	return stored, positions
}

// PartitionColumns lists the order, defaults and NOT NULLs of a table's columns.
func (t *Table) PartitionColumns() []PartitionColumn {
	own := make([]PartitionColumn, len(t.Columns))
	for i, column := range t.Columns {
		own[i] = PartitionColumn{ID: column.ID, NotNull: column.NotNull}
		if column.Generated == "" {
			own[i].Default, own[i].Uses = column.Default, column.Uses
		}
	}
	return own
}

// Inherits reports whether a constraint of a partition is its table's.
func (t *Table) Inherits(constraint string) bool {
	return t.Parent != nil && slices.ContainsFunc(t.Parent.Constraints, func(c Constraint) bool { return c.Name == constraint })
}

// Own reverses Member: it returns the Columns, Checks and Verified of a partition that is given as a table.
func (t *Table) Own() (columns []PartitionColumn, checks []Constraint, verified []string) {
	alike := func(a, b PartitionColumn) bool {
		return a.ID == b.ID && a.NotNull == b.NotNull && a.Default == b.Default
	}
	columns = t.PartitionColumns()
	if slices.EqualFunc(columns, t.Parent.PartitionColumns(), alike) {
		columns = nil
	}
	for _, c := range t.Constraints {
		if !t.Inherits(c.Name) {
			checks = append(checks, c)
		} else if !c.Unverified && slices.Contains(t.Parent.UnverifiedChecks(), c.Name) {
			verified = append(verified, c.Name)
		}
	}
	return columns, checks, verified
}

// UnverifiedChecks names the checks that are NOT VALID.
func (t *Table) UnverifiedChecks() (names []string) {
	for _, c := range t.Constraints {
		if c.Unverified {
			names = append(names, c.Name)
		}
	}
	return names
}

// Position returns where the column with an id is, or -1.
func (h *Header) Position(id ColumnID) int {
	return expr.Locate(len(h.Columns), id, func(i int) ColumnID { return h.Columns[i].ID })
}
