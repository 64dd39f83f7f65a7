// Package catalog describes schemas, tables and views, and what is known of a
// table's rows without opening a file.
//
// Everything here is an immutable value: a change makes a new one. That is what
// lets a snapshot be shared between statements, and a plan carry its tables to other nodes.
package catalog

import (
	"math"
	"slices"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// ID identifies a schema, relation or partition. It is never reused.
type ID uint32

// ColumnID identifies a column within its table, across renames. It is never reused.
type ColumnID int32

// Schema is a namespace of relations.
type Schema struct {
	ID      ID
	Name    string
	Comment string
}

// Name is a relation's name and its schema's.
type Name struct {
	Schema string
	Name   string
}

func (n Name) String() string { return n.Schema + "." + n.Name }

// Catalog is the database as one statement sees it.
type Catalog interface {
	HasSchema(name string) bool
	// Relation returns nil if the schema has none by that name.
	Relation(name Name) Relation
	// RelationsIn lists the stored relations of a schema.
	RelationsIn(schema string) []Relation
	// Contents returns the rows that a table has in this snapshot.
	Contents(table ID) *Contents
	// Dependents returns the views, materialized or not, that name a relation.
	Dependents(relation ID) []*View
	// Attached returns what else cannot be without a relation: a table's sequences and indexes, and the tables and indexes that use it or refer to it.
	Attached(relation ID) []Relation
	// ByID returns nil unless a stored relation has the id.
	ByID(relation ID) Relation
	// Routines returns the overloads of a name, or if only its schema is given, all of that schema's routines. No other method but ByID finds one.
	Routines(name Name) []*Routine
}

// Relation is a *Table, a *View, a *Virtual, a *Sequence, an *Index or a *Type.
type Relation interface{ Describe() *Header }

// Header is what all relations have.
type Header struct {
	ID      ID
	Name    Name
	Columns []Column
	Comment string
}

// Describe returns h.
func (h *Header) Describe() *Header { return h }

// Column is a column of a relation.
type Column struct {
	ID   ColumnID
	Name string
	Type types.Type
	// Domain, unless nil, is the domain that the column was declared with, or with an array of. Type is what is beneath it.
	Domain  *types.Definition
	NotNull bool
	// Collation is empty for the database's.
	Collation string
	// Default is the stored SQL of the default or generation expression, or empty.
	Default   string
	Generated Generated
	// Reads has the columns that a generation expression calls $1 onwards.
	Reads []ColumnID
	// Uses has the sequences and enums that Default names.
	Uses    []ID
	Comment string
	// Fill is what the rows have that were written before the column was added. Nil is null.
	Fill *types.Value
}

// IsComputed reports whether the column is GENERATED ALWAYS AS an expression.
func (c Column) IsComputed() bool { return c.Generated == Computed }

// Names returns the names of columns.
func Names(columns []Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// Find returns where the column with a name is, or -1.
func (h *Header) Find(name string) int {
	for i := range h.Columns {
		if h.Columns[i].Name == name {
			return i
		}
	}
	return -1
}

// SystemColumnID returns the id by which a column such as ctid is granted, which is PostgreSQL's number for it, or else 0.
func SystemColumnID(name string) ColumnID {
	return -ColumnID(1 + slices.Index([]string{"ctid", "xmin", "cmin", "xmax", "cmax", "tableoid"}, name))
}

// RowID is a hidden column of every table: a row's block number, shifted left by
// RowIDShift, plus its place in the block. It means nothing beyond its statement.
var RowID = Column{ID: -2, Name: "row id", Type: types.Int8, NotNull: true}

// RowIDShift is the bits that a row's place in its block takes.
const RowIDShift = 32

// ChangedRow stands for the id of a row that the same statement has written or deleted already. To delete it is an error.
const ChangedRow = math.MaxInt64

// The options of a table that does not give its own.
const (
	DefaultRowsPerBlock     = 122880
	DefaultBlocksPerSegment = 1000
	DefaultBuckets          = 16
)

// Table is a stored table, or one partition of one.
type Table struct {
	Header
	RowsPerBlock     int
	BlocksPerSegment int
	// ManualCompaction is auto_compact = false: small writes stay apart.
	ManualCompaction bool
	// SortBy has the positions of the columns that writes order their rows by.
	SortBy []int
	// LastColumn is the highest id that a column has had.
	LastColumn   ColumnID
	Constraints  []Constraint
	Distribution Distribution
	Partitioning Partitioning
	// Parent is the table that this is a partition of, or nil. They have the same columns, in any order: see Member.
	Parent *Table
	// Materialized is nil unless the table is a materialized view.
	Materialized *Materialization
	// OfType, unless 0, is the composite type whose attributes a typed table has for columns.
	OfType ID
}

// FindConstraint returns where the constraint with a name is, or -1.
func (t *Table) FindConstraint(name string) int {
	return slices.IndexFunc(t.Constraints, func(c Constraint) bool { return c.Name == name })
}

// PrimaryKey returns the columns of the table's, or nil.
func (t *Table) PrimaryKey() []ColumnID {
	for _, c := range t.Constraints {
		if c.Kind == PrimaryKey {
			return c.Columns
		}
	}
	return nil
}

// ConstraintKind says what a Constraint is. Its text is stored.
type ConstraintKind string

// The kinds.
const (
	Check      ConstraintKind = "check"
	PrimaryKey ConstraintKind = "primary key"
	Unique     ConstraintKind = "unique"
	ForeignKey ConstraintKind = "foreign key"
)

// Constraint is a rule that was declared for a table's rows.
type Constraint struct {
	Name string
	Kind ConstraintKind
	// Columns are those of the key, or those that the condition calls $1 onwards.
	Columns []ColumnID
	// Condition is a Check's stored SQL.
	Condition string
	// A ForeignKey refers to columns of a table. They may have been dropped since.
	References        ID
	ReferencedColumns []ColumnID
	// Uses has the sequences and enums that Condition names.
	Uses []ID
	// NullsEqual is NULLS NOT DISTINCT.
	NullsEqual bool
	// Unverified is NOT VALID: a Check that rows written before it may break.
	Unverified bool
	Comment    string
	KeyOptions
}

// View is a stored query.
type View struct {
	Header
	// Query is stored SQL, which names objects by id: see bind.ResolveQuery.
	Query string
	// Reads lists the relations that Query names.
	Reads   []ID
	Options ViewOptions
}

// Virtual is a relation that the coordinator computes when it is read, such as system.nodes.
type Virtual struct {
	Header
	Fill Fill
	// Parts, unless nil, takes the place of Fill in a relation that is too large to hold at once.
	Parts func() ([]Part, error)
	// Extension is 0 unless the relation comes with one.
	Extension ID
	// Capture, unless nil, is called when a statement that reads the relation is bound.
	Capture func()
	// Secret leaves it to superusers.
	Secret bool
}

// Fill appends rows to a table of a relation's columns. It may leave out those that preselect rejects.
type Fill func(rows *vector.Table, preselect Preselect) error

// Part is some of a virtual relation's rows.
type Part struct {
	// Greatest has upper bounds of some columns, by their names.
	Greatest map[string]types.Value
	// Load does the waiting, and leaves the computing to what it returns.
	Load func() (Fill, error)
}

// Preselect tries a scan's conditions on candidates of which only some columns are known, by their places.
// It returns, in order, the candidates whose rows the scan may want, or false if that is all of them.
type Preselect func(candidates int, known map[int]*vector.Vector) (kept []int, narrowed bool)
