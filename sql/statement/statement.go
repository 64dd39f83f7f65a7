// Package statement is what binding returns: plain data that says what a statement does.
//
// A Statement is a tag, the columns of its result, the permissions that it needs, and steps.
// A step is a plan, an edit of the catalog, or an action on the session. All were bound against
// one snapshot, before any has run: an object that an earlier step creates has its id already.
package statement

import (
	"cmp"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Statement is a bound statement. It may have no steps, as IF NOT EXISTS of what exists has none.
type Statement struct {
	// Tag is the command tag, less any number of rows.
	Tag   string
	Count Count
	// Command names the statement in errors, if its tag does not.
	Command string
	// Columns are those of the last step's rows. They are nil if the client gets none.
	Columns []Column
	Needs   []access.Need
	Steps   []Step
	// LocksRowsOf has the tables that it reads FOR UPDATE, or in a weaker way.
	LocksRowsOf []*catalog.Table
	// Standalone forbids it in a transaction block.
	Standalone bool

	// Explain, unless nil, returns the last step's plan in place of its rows.
	Explain *Explain
	// Cursor, unless nil, leaves the rows for FETCH.
	Cursor *Cursor
}

// New returns a statement that returns no rows.
func New(tag string, steps ...Step) *Statement { return &Statement{Tag: tag, Steps: steps} }

// Name returns what errors call the statement.
func (s *Statement) Name() string { return cmp.Or(s.Command, s.Tag) }

// Explained returns the EXPLAIN of a statement.
func (s *Statement) Explained(options *Explain) *Statement {
	column := Column{Name: "QUERY PLAN", Type: types.Text}
	if options.JSON {
		column.Type = types.JSON
	}
	return &Statement{Tag: "EXPLAIN", Command: s.Name(), Columns: []Column{column}, Needs: s.Needs, Steps: s.Steps, LocksRowsOf: s.LocksRowsOf, Explain: options}
}

// Count says which number ends a command tag.
type Count uint8

// The counts.
const (
	NoCount Count = iota
	RowsReturned
	RowsWritten // by the plan.Write that is Counted
)

// Column is a column of a result.
type Column struct {
	Name string
	Type types.Type
	// Domain, unless nil, is the one that it has, or has an array of.
	Domain *types.Definition
	Origin Origin
}

// ClientType returns the type that a client is told of: never a domain, but perhaps an array of one.
func (c Column) ClientType() types.Type {
	c.Type.Domain = c.Domain
	return c.Type.Beneath()
}

// Origin is the column of a relation that a result's column merely shows. It is zero for a computed one.
type Origin struct {
	Relation catalog.ID
	Column   catalog.ColumnID
}

// Explain is the options of EXPLAIN.
type Explain struct {
	explain.Options
	JSON bool
}

// Cursor is what DECLARE asks for. It can move backward only with Scroll.
type Cursor struct {
	Name                 string
	Columns              []Column
	Binary, Hold, Scroll bool
}

// Step is a *Query, a *Compact, a *Lock, a *SchemaElement, an *Execute, an Edit or an Action.
type Step interface{ step() }

// Query runs a plan, which may write.
type Query struct {
	Plan *plan.Query
	// Role, unless 0, is the one that it runs for, in the user's place.
	Role catalog.ID
	// Violation, unless nil, is the statement's error if the plan gives any row.
	Violation *sqlerr.Error
	// Export, unless nil, takes the rows.
	Export *Export
}

// Export is the destination of COPY TO.
type Export struct {
	// Path is empty for STDOUT.
	Path    string
	Columns []Column
	Options []plan.CopyOption
}

// Compact is OPTIMIZE TABLE, or VACUUM. It commits by itself, table by table.
type Compact struct{ Tables []*catalog.Table }

// Call is CALL or DO.
type Call struct {
	// Procedure reads no columns. Its value has a field for each of the statement's.
	Procedure *expr.Expr
	// OutputArguments has, for each of those, the place of the argument that was written for it, or -1.
	OutputArguments []int
}

func (*Call) step() {}

// SchemaElement is a statement inside CREATE SCHEMA. It alone is bound when its turn comes, since it may name what those before it create.
type SchemaElement struct {
	Statement parse.Statement
	// It runs for the schema's owner, with the schema first in the search path.
	Schema string
	Owner  catalog.ID
}

func (*SchemaElement) step() {}

// Execute stands for a prepared statement. Args read no columns, and have its parameters' types.
type Execute struct {
	Name string
	Args []*expr.Expr
}

// ImportSnapshot is SET TRANSACTION SNAPSHOT.
type ImportSnapshot struct{ Name string }

func (*ImportSnapshot) step() {}
func (*Query) step()          {}
func (*Compact) step()        {}
func (*Execute) step()        {}

// Walk visits every operator of the statement's plans.
func (s *Statement) Walk(visit func(plan.Node)) {
	for _, step := range s.Steps {
		if query, ok := step.(*Query); ok {
			plan.Walk(query.Plan.Root, visit)
		}
	}
}
