// Package plan is the tree of relational operators that binding makes, optimizing
// and distributing rewrite, and execution runs.
//
// Columns are named by id. One node defines each id, and nodes above it that pass
// the column along keep the id. The planner owns a tree and edits it in place; once
// it is cut into fragments it is immutable and can be sent to other nodes with gob.
// No run state lives here.
//
// Each kind of node has a file, with all that is known of it. To add one, write that file
// and name the node in Visitor; the compiler then asks for its placement and its operator.
// The optimizer needs no change: it moves nothing through a node that it does not know.
package plan

import (
	"iter"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Node is one operator.
type Node interface {
	// Columns returns the output, in order. The caller must not modify it.
	Columns() []expr.Column
	// Inputs returns the places that hold the node's inputs.
	Inputs() []*Node
	// Exprs returns the places that hold the node's expressions; none holds nil.
	Exprs() []**expr.Expr
	// DefinedColumns returns the places that list the columns that the node makes. A column
	// of its input that it passes along under the same id may be among them.
	DefinedColumns() []*expr.Column
	// KeyColumns returns the places that name a column outside an expression, as a sort key does.
	KeyColumns() []*expr.Column
	// IsPure reports whether the node only computes rows: apart from what its expressions and calls
	// do, it has no effect and rejects no row with an error. The optimizer never drops, copies or
	// merges a node that is not pure.
	IsPure() bool
	// Info returns the annotations that all nodes have.
	Info() *Annotations

	// Clone returns a node whose places can be edited without changing this one. The two share their inputs.
	Clone() Node
	// TrimForPeers drops what only the coordinator needs, from a copy that is about to be sent.
	TrimForPeers()

	// Heading returns what EXPLAIN and system.query_profile call the node, and what sets it apart from its kind.
	Heading(verbose bool) (name, detail string)
	// Describe gives the lines that EXPLAIN shows beneath the heading.
	Describe(Printer)

	// Accept calls the visitor's method for this kind of node.
	Accept(Visitor)
}

// Annotations are what the planner has to say of a node.
type Annotations struct {
	// ID numbers the operators of a finished plan from 1, for its profile.
	ID int
	// Rows estimates the output over all nodes.
	Rows float64
	// Notes are the reasons for choices, as lines of EXPLAIN. None may give a figure of a Concealed scan.
	Notes []string
}

// Info returns a.
func (a *Annotations) Info() *Annotations { return a }

// TrimForPeers is the default, for a node that peers need whole.
func (*Annotations) TrimForPeers() {}

// Query is a statement's plan.
type Query struct {
	// Root's columns are the result, in order. Its rows are in order if a Sort
	// reaches it through Filter, Project, Unnest and Limit alone.
	Root Node
	IDs  *IDs
	// Sampler, unless nil, is for estimates.
	Sampler catalog.Sampler
}

// IDs hands out the identifiers of one statement.
type IDs struct {
	lastColumn expr.ColumnID
	lastShared SharedID
	lastFilter FilterID
}

// Column returns a column with a new id.
func (ids *IDs) Column(name string, t types.Type) expr.Column {
	ids.lastColumn++
	return expr.Column{ID: ids.lastColumn, Type: t, Name: name}
}

// Footprint estimates the heap that the statement's plans take, from how many columns have been made for them.
func (ids *IDs) Footprint() int {
	const bytesPerColumn = 256
	return int(ids.lastColumn) * bytesPerColumn
}

// Shared returns a new id for a With or a Recursive.
func (ids *IDs) Shared() SharedID { ids.lastShared++; return ids.lastShared }

// Filter returns a new id for a dynamic filter.
func (ids *IDs) Filter() FilterID { ids.lastFilter++; return ids.lastFilter }

// Walk calls visit on node and all beneath it, parents first.
func Walk(node Node, visit func(Node)) {
	visit(node)
	for input := range InputsOf(node) {
		Walk(*input, visit)
	}
}

// InputsOf yields node.Inputs(), and for most nodes without allocating. Every statement walks its plan dozens of times.
func InputsOf(node Node) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if u, isUnary := node.(interface{ unary() *Unary }); isUnary {
			yield(&u.unary().Input)
			return
		}
		for _, input := range node.Inputs() {
			if !yield(input) {
				return
			}
		}
	}
}

// CopyTree returns a tree with the same column ids that can be edited without changing root's.
func CopyTree(root Node) Node {
	root = root.Clone()
	root.Info().Notes = slices.Clip(root.Info().Notes)
	for input := range InputsOf(root) {
		*input = CopyTree(*input)
	}
	return root
}

// ForPeers returns the copy of a tree that is sent to other nodes.
func ForPeers(root Node) Node {
	root = CopyTree(root)
	Walk(root, func(node Node) {
		node.Info().Notes = nil
		node.TrimForPeers()
	})
	return root
}

// Types returns the types of the columns.
func Types(columns []expr.Column) []types.Type {
	list := make([]types.Type, len(columns))
	for i, column := range columns {
		list[i] = column.Type
	}
	return list
}

// Position returns where the column is among columns, or -1.
func Position(columns []expr.Column, id expr.ColumnID) int {
	return expr.Position(columns, id)
}

// Unary is embedded in the nodes that have one input.
type Unary struct {
	Annotations
	Input Node
}

// Over returns the Unary of a node above input.
func Over(input Node) Unary { return Unary{Input: input} }

// Inputs returns the one input.
func (u *Unary) Inputs() []*Node { return []*Node{&u.Input} }

func (u *Unary) unary() *Unary { return u }
