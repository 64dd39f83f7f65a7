package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// pushPaths has scans compute what a query takes from stored jsonb, so that they read only those paths and all
// later steps see ordinary columns. An operation on a column, with constants for its other operands, is handed down
// to the scan that gives the column, and its result comes back up as a new column. Operands go first, so
//
//	(doc->'user'->>'id')::int
//
// is three such steps, and pruning drops the first two. Each operation gives null for null, so it may pass an outer join.
//
// One that can fail comes back as a column of values and one of errors, and leaves in its place an expression that raises
// the second. So it fails on just the rows that it did, under the same conditions, policies and branches of CASE.
func (o *optimizer) pushPaths(root plan.Node) plan.Node {
	if !anyNode(root, scansDocuments) {
		return root
	}
	o.spared = map[expr.ColumnID]int{}
	p := &pathPusher{optimizer: o, withs: map[plan.SharedID]*plan.With{}, made: map[pathRequest]pathResult{}, unnests: map[*plan.Unnest]*elements{}}
	p.visit(root, nil)
	root = o.pruneColumns(root)
	if len(p.unnests) == 0 {
		return root
	}
	p.dropUnreadCalls(root)
	return o.pruneColumns(root)
}

func scansDocuments(node plan.Node) bool {
	scan, ok := node.(*plan.Scan)
	return ok && scan.Table() != nil && slices.ContainsFunc(scan.Read, func(c plan.ScanColumn) bool { return c.Type == types.JSONB })
}

type pathPusher struct {
	*optimizer
	withs   map[plan.SharedID]*plan.With
	made    map[pathRequest]pathResult
	unnests map[*plan.Unnest]*elements
}

// pathRequest is an operation, by its fingerprint, on a node's column. An aggregate's key has the id of the column that it groups.
type pathRequest struct {
	node      plan.Node
	column    expr.ColumnID
	operation string
}

// pathResult is the value of an operation and, if it can fail, its errors.
type pathResult []expr.Column

func (r pathResult) ref() *expr.Expr {
	if len(r) == 1 {
		return r[0].Ref()
	}
	return expr.Raise(r[0].Ref(), r[1].Ref())
}

// visit rewrites a subtree, inputs first, that may read the columns of the left sides of the lateral joins above it.
func (p *pathPusher) visit(node plan.Node, outer []plan.Node) {
	if with, ok := node.(*plan.With); ok {
		p.withs[with.Shared] = with
	}
	scope := slices.Clip(outer)
	for _, input := range node.Inputs() {
		if j, ok := node.(*plan.Join); ok && j.Lateral {
			p.visit(*input, scope)
		} else {
			p.visit(*input, outer)
		}
		scope = append(scope, *input)
	}
	switch node.(type) {
	case *plan.Filter, *plan.Join, *plan.Project, *plan.Aggregate, *plan.Window, *plan.Expand, *plan.Unnest, *plan.Values:
	default:
		return
	}
	if filter, ok := node.(*plan.Filter); ok {
		filter.Condition = p.splitContainments(filter.Condition, scope)
	}
	for _, place := range node.Exprs() {
		*place = p.pushAll(*place, scope)
	}
	if u, ok := node.(*plan.Unnest); ok {
		p.pushElements(u, scope)
	}
}

func (p *pathPusher) pushAll(e *expr.Expr, scope []plan.Node) *expr.Expr {
	return e.Rewrite(func(node *expr.Expr) *expr.Expr { return p.push(node, scope) })
}

// push returns what stands for the top of an expression, which is itself unless a scan can compute it.
func (p *pathPusher) push(e *expr.Expr, scope []plan.Node) *expr.Expr {
	if e.Op == expr.OpIsNull && e.Args[0].Type == types.JSONB {
		if kind := p.push(callOnJSON("jsonb_typeof", e.Args[0]), scope); kind.Op == expr.OpColumn {
			return expr.IsNull(kind)
		}
	}
	op, ok := operationOf(e)
	if !ok {
		return e
	}
	if result := p.supplyFrom(scope, e.Args[0].Column, op); result != nil {
		return result.ref()
	}
	return e
}

func callOnJSON(name string, arg *expr.Expr) *expr.Expr {
	f := function.Scalars.Must(name, types.JSONB)
	return expr.Call(f, f.Result, arg)
}

func (p *pathPusher) supplyFrom(nodes []plan.Node, column expr.ColumnID, op operation) pathResult {
	for _, node := range nodes {
		if outputs(node).Has(column) {
			return p.supply(node, column, op)
		}
	}
	return nil
}

// supply makes node give the result of an operation on one of its columns too, or returns nil.
func (p *pathPusher) supply(node plan.Node, column expr.ColumnID, op operation) pathResult {
	var inputs []plan.Node
	for _, input := range node.Inputs() {
		inputs = append(inputs, *input)
	}
	switch n := node.(type) {
	case *plan.Filter, *plan.Join, *plan.Sort, *plan.Limit, *plan.Barrier, *plan.Window, *plan.Ordinality:
		return p.supplyFrom(inputs, column, op)
	case *plan.With:
		return p.supply(n.Body, column, op)
	case *plan.Project:
		result := p.supplyFrom(inputs, n.Values[plan.Position(n.Output, column)].Column, op)
		for _, added := range result {
			passAlong(n, added)
		}
		return result
	case *plan.Unnest:
		if outputs(n.Input).Has(column) {
			return p.supply(n.Input, column, op)
		}
	}
	request := pathRequest{node, column, op.fingerprint()}
	if p.made[request] == nil {
		p.made[request] = p.define(node, column, op)
	}
	return p.made[request]
}

// define is supply for a node that makes its columns, and does not pass them on.
func (p *pathPusher) define(node plan.Node, column expr.ColumnID, op operation) pathResult {
	switch n := node.(type) {
	case *plan.Scan:
		return p.addPath(n, column, op)
	case *plan.Unnest:
		return p.addElementCalls(n, column, op)
	case *plan.Union:
		return p.addToBranches(n, plan.Position(n.Output, column), op)
	case *plan.SharedScan:
		with := p.withs[n.Shared]
		if with == nil { // it is recursive
			return nil
		}
		produced := p.supply(with.Producer, n.From[plan.Position(n.Output, column)], op)
		for _, from := range produced {
			n.From = append(n.From, from.ID)
		}
		result := p.renamed(produced)
		n.Output = append(n.Output, result...)
		return result
	}
	return nil
}

func (p *pathPusher) renamed(result pathResult) (fresh pathResult) {
	for _, column := range result {
		fresh = append(fresh, p.ids.Column(column.Name, column.Type))
		p.spared[fresh[len(fresh)-1].ID] = p.spared[column.ID]
	}
	return fresh
}

func (p *pathPusher) addToBranches(u *plan.Union, position int, op operation) pathResult {
	var results []pathResult
	var projects []*plan.Project
	for i, branch := range u.Branches {
		project := extend(branch)
		u.Branches[i], projects = project, append(projects, project)
		results = append(results, p.supply(branch, project.Output[position].ID, op))
		if results[i] == nil {
			return nil
		}
	}
	for i, project := range projects {
		for _, column := range results[i] {
			project.Add(p.renamed(pathResult{column})[0], column.Ref())
		}
	}
	result := p.renamed(results[0])
	u.Output = append(slices.Clip(u.Output), result...)
	return result
}

// callsAsWritten is calls, counting those that scans have taken over. Conditions that can fail are ordered by it.
func (o *optimizer) callsAsWritten(e *expr.Expr) int {
	count := calls(e)
	eachColumn(e, func(ref *expr.Expr) { count += o.spared[ref.Column] })
	return count
}
