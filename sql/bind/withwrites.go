package bind

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// WithWrites is a statement whose WITH has writes. The queries of that up to the last write run
// first, in turn, and their rows are held. All are bound against one snapshot, so none sees another's changes.
type WithWrites struct {
	Parts []*Part
	Main  Statement
}

func (*WithWrites) statement() {}

// Part is a query of such a WITH: a *Select that is read, or a write. Whoever runs it sets Rows, if it has any.
type Part struct {
	Statement Statement
	Rows      *vector.Batch

	syntax *pg.CommonTableExpr
	read   bool
}

// withOf returns where a statement has its WITH, or nil if it can have none.
func withOf(tree *pg.Node) **pg.WithClause {
	switch n := tree.Node.(type) {
	case *pg.Node_SelectStmt:
		return &n.SelectStmt.WithClause
	case *pg.Node_InsertStmt:
		return &n.InsertStmt.WithClause
	case *pg.Node_UpdateStmt:
		return &n.UpdateStmt.WithClause
	case *pg.Node_DeleteStmt:
		return &n.DeleteStmt.WithClause
	case *pg.Node_MergeStmt:
		return &n.MergeStmt.WithClause
	}
	return nil
}

// heldQueries returns how many queries of a statement's WITH come no later than a write.
func heldQueries(tree *pg.Node) (count int) {
	if with := withOf(tree); with != nil {
		for i, node := range (*with).GetCtes() {
			if node.GetCommonTableExpr().Ctequery.GetSelectStmt() == nil {
				count = i + 1
			}
		}
	}
	return count
}

func (b *binder) withWrites(tree *pg.Node) (Statement, error) {
	if b.parts != nil {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "WITH clause containing a data-modifying statement must be at the top level")
	}
	tree, b.parts = proto.CloneOf(tree), []*Part{}
	with, count := *withOf(tree), heldQueries(tree)
	for i, node := range with.Ctes {
		part := &Part{syntax: node.GetCommonTableExpr()}
		if b.findPart(part.syntax.Ctename) != nil {
			return nil, errorAt(part.syntax.Location, sqlerr.DuplicateAlias, `WITH query name "%s" specified more than once`, part.syntax.Ctename)
		} else if i >= count {
			continue
		}
		var err error
		if part.Statement, err = b.statement(partQuery(node, with.Recursive)); err != nil {
			return nil, err
		}
		b.parts = append(b.parts, part)
	}
	with.Ctes = with.Ctes[count:]
	main, err := b.statement(tree)
	if err != nil {
		return nil, err
	}
	parts := slices.DeleteFunc(b.parts, func(part *Part) bool {
		_, selects := part.Statement.(*Select)
		return selects && !part.read
	})
	return &WithWrites{Parts: parts, Main: main}, checkChangedOnce(append(slices.Clone(parts), &Part{Statement: main}))
}

// partQuery returns a query of a WITH as a statement. One that reads stays in its WITH, since it may be recursive.
func partQuery(node *pg.Node, recursive bool) *pg.Node {
	n := node.GetCommonTableExpr()
	if n.Ctequery.GetSelectStmt() == nil {
		return n.Ctequery
	}
	return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: &pg.SelectStmt{
		WithClause: &pg.WithClause{Ctes: []*pg.Node{node}, Recursive: recursive}, Op: pg.SetOperation_SETOP_NONE,
		TargetList: []*pg.Node{pg.MakeResTargetNodeWithVal(pg.MakeColumnRefNode([]*pg.Node{pg.MakeAStarNode()}, nowhere), nowhere)},
		FromClause: []*pg.Node{pg.MakeSimpleRangeVarNode(n.Ctename, nowhere)},
	}}}
}

// checkChangedOnce refuses parts that might both replace one row, which would leave two.
func checkChangedOnce(parts []*Part) error {
	changed := map[catalog.ID]bool{}
	for _, part := range parts {
		stmt := part.Statement
		if returning, ok := stmt.(*Returning); ok {
			stmt = returning.Write
		}
		switch stmt := stmt.(type) {
		case *Modify:
			table := stmt.Table
			if table.Parent != nil {
				table = table.Parent
			}
			if changed[table.ID] {
				return sqlerr.Unsupported(`updating, deleting or upserting into "%s" twice in one statement`, table.Name.Name)
			}
			changed[table.ID] = true
		case *Select, *Insert:
		default:
			return sqlerr.Unsupported("SELECT INTO with a data-modifying statement in WITH")
		}
	}
	return nil
}

func (b *binder) findPart(name string) *Part {
	if at := slices.IndexFunc(b.parts, func(part *Part) bool { return part.syntax.Ctename == name }); at >= 0 {
		return b.parts[at]
	}
	return nil
}

// readPart binds one mention in FROM of a query whose rows are held.
func (b *binder) readPart(part *Part, at int32) (rel *relation, err error) {
	var query *plan.Query
	var labels []string
	switch stmt := part.Statement.(type) {
	case *Select:
		query, labels = stmt.Query, stmt.Query.Names
	case *Returning:
		query, labels = stmt.Rows, stmt.Names
	default:
		return nil, errorAt(at, sqlerr.FeatureNotSupported, `WITH query "%s" does not have a RETURNING clause`, part.syntax.Ctename)
	}
	rel, part.read = &relation{}, true
	if rel.names, err = (&cte{CommonTableExpr: part.syntax}).columnNames(labels); err != nil {
		return nil, err
	}
	for i, column := range query.Root.Columns()[len(query.Names)-len(labels):] {
		rel.columns = append(rel.columns, b.derivedColumn(rel.names[i], column.Type, column.Ref()))
	}
	rel.node = &plan.External{Name: part.syntax.Ctename, Output: slices.Clone(rel.columns), Open: func(context.Context) (plan.Feed, error) {
		return &batchFeed{part.Rows}, nil
	}}
	return rel, nil
}
