package optimize

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// blame fails the statement if the verifier has found a fault in what a step made.
func (o *optimizer) blame(step string, fault error) {
	if fault != nil {
		o.fail(sqlerr.Internal("the plan is wrong after %s: %v", step, fault))
	}
}

func (s step) String() string {
	name := s.name
	if s.rule != 0 {
		name = "the rule " + s.rule.Names()[0]
	}
	if s.with != 0 {
		name += " (with " + strings.Join(s.with.Names(), ", ") + ")"
	}
	return name
}

// verify returns the first fault of a tree, at any stage of optimizing.
func verify(root plan.Node) error {
	v := verifier{seen: map[plan.Node]bool{}, shared: map[plan.SharedID][]expr.Column{}}
	v.visit(root, nil)
	return v.fault
}

type verifier struct {
	seen    map[plan.Node]bool
	defined expr.ColumnSet
	// shared holds the columns of each With and Recursive that can be read here.
	shared map[plan.SharedID][]expr.Column
	// node is the one being checked.
	node  plan.Node
	fault error
}

func (v *verifier) require(holds bool, format string, args ...any) {
	if !holds && v.fault == nil {
		name, detail := v.node.Heading(false)
		v.fault = fmt.Errorf("%s %s", strings.TrimSpace(name+" "+detail), fmt.Sprintf(format, args...))
	}
}

// visit checks a subtree that may read the outer columns of the lateral joins above it.
func (v *verifier) visit(node plan.Node, outer []expr.Column) {
	v.node = node
	v.require(!v.seen[node], "is in the tree twice")
	if v.fault != nil {
		return
	}
	v.seen[node] = true
	v.visitInputs(node, outer)

	v.node = node
	visible := map[expr.ColumnID]types.Type{}
	show := func(columns ...expr.Column) {
		for _, column := range columns {
			visible[column.ID] = column.Type
		}
	}
	for _, input := range node.Inputs() {
		show((*input).Columns()...)
	}
	v.checkDefinitions(visible)
	show(outer...)
	if _, isValues := node.(*plan.Values); !isValues && len(node.Inputs()) == 0 {
		for _, column := range node.DefinedColumns() {
			show(*column) // a scan's filter reads the scan's own columns
		}
	}
	for _, key := range node.KeyColumns() {
		v.checkExpr(key.Ref(), visible)
	}
	for _, place := range node.Exprs() {
		v.checkExpr(*place, visible)
	}
	v.checkShape(visible)
}

func (v *verifier) visitInputs(node plan.Node, outer []expr.Column) {
	switch n := node.(type) {
	case *plan.With:
		v.visit(n.Producer, outer)
		v.visitReaders(n.Body, outer, n.Shared, n.Producer.Columns())
	case *plan.Recursive:
		v.visit(n.Start, outer)
		v.visitReaders(n.Step, outer, n.Shared, n.Output)
	case *plan.Join:
		v.visit(n.Left, outer)
		if n.Lateral {
			outer = slices.Concat(outer, n.Left.Columns())
		}
		v.visit(n.Right, outer)
	default:
		for _, input := range node.Inputs() {
			v.visit(*input, outer)
		}
	}
}

func (v *verifier) visitReaders(node plan.Node, outer []expr.Column, id plan.SharedID, columns []expr.Column) {
	v.shared[id] = columns
	v.visit(node, outer)
	delete(v.shared, id)
}

// checkDefinitions requires each id to be defined once. A Project may list one of its input that it passes along.
func (v *verifier) checkDefinitions(visible map[expr.ColumnID]types.Type) {
	var passed, own expr.ColumnSet
	if p, projects := v.node.(*plan.Project); projects && len(p.Values) == len(p.Output) {
		for i, column := range p.Output {
			if _, found := visible[column.ID]; found && p.Values[i].Column == column.ID {
				passed.Add(column.ID)
			}
		}
	}
	for _, column := range v.node.DefinedColumns() {
		v.require(column.ID != 0, "defines the column %s without an id", column.Name)
		v.require(passed.Has(column.ID) || !v.defined.Has(column.ID), "defines the column %s (%d) a second time", column.Name, column.ID)
		own.Add(column.ID)
	}
	v.defined = v.defined.Union(own)
}

func (v *verifier) checkExpr(e *expr.Expr, visible map[expr.ColumnID]types.Type) {
	for _, arg := range e.Args {
		v.checkExpr(arg, visible)
	}
	switch e.Op {
	case expr.OpColumn:
		t, found := visible[e.Column]
		v.require(found, "reads the column %s (%d), which nothing beneath it gives", e.Name, e.Column)
		v.checkType("a reference to "+e.Name, e.Type, t)
	case expr.OpCompare, expr.OpNotDistinct, expr.OpIn:
		for _, arg := range e.Args[1:] {
			v.checkType("an operand", arg.Type, e.Args[0].Type)
		}
	case expr.OpAnd, expr.OpOr, expr.OpNot, expr.OpCoalesce:
		for _, arg := range e.Args {
			v.checkType("an operand", arg.Type, e.Type)
		}
	case expr.OpCase:
		for i, arg := range e.Args {
			if i%2 == 0 && i < len(e.Args)-1 {
				v.checkCondition(arg)
			} else {
				v.checkType("a branch of CASE", arg.Type, e.Type)
			}
		}
	}
}

// checkType ignores modifiers such as a length, which say nothing of how a value is held. Varchar and name are text with such a modifier.
func (v *verifier) checkType(what string, got, want types.Type) {
	isText := func(t types.Type) bool {
		return t.Kind == types.KindText || t.Kind == types.KindVarchar || t.Kind == types.KindName
	}
	v.require((got.Kind == want.Kind || isText(got) && isText(want)) && got.Array == want.Array, "has %s of type %v, not %v", what, got, want)
}

func (v *verifier) checkCondition(e *expr.Expr) {
	if e != nil {
		v.checkType("a condition", e.Type, types.Bool)
	}
}

// checkRows checks lists of values that pair with columns by position.
func (v *verifier) checkRows(columns []expr.Column, rows ...[]*expr.Expr) {
	for _, row := range rows {
		v.require(len(row) == len(columns), "has %d values for %d columns", len(row), len(columns))
		for i := range min(len(row), len(columns)) {
			v.checkType("a value for "+columns[i].Name, row[i].Type, columns[i].Type)
		}
	}
}

// checkShape checks what is particular to each kind of node.
func (v *verifier) checkShape(visible map[expr.ColumnID]types.Type) {
	switch n := v.node.(type) {
	case *plan.Filter:
		v.checkCondition(n.Condition)
	case *plan.Values:
		v.checkRows(n.Output, n.Tuples...)
	case *plan.Project:
		v.checkRows(n.Output, n.Values)
	case *plan.Expand:
		v.checkRows(n.Output, n.Projections...)
	case *plan.Union, *plan.Recursive:
		for _, input := range n.Inputs() {
			v.checkRows(n.Columns(), refs((*input).Columns()))
		}
	case *plan.SharedScan:
		v.checkSharedScan(n)
	case *plan.Join:
		v.checkJoin(n, visible)
	}
}

func (v *verifier) checkSharedScan(scan *plan.SharedScan) {
	produced, found := v.shared[scan.Shared]
	v.require(found, "is not beneath its producer")
	var sources []*expr.Expr
	for _, id := range scan.From {
		i := plan.Position(produced, id)
		v.require(i >= 0, "reads the column %d, which its producer does not give", id)
		if i >= 0 {
			sources = append(sources, produced[i].Ref())
		}
	}
	v.checkRows(scan.Output, sources)
}

func (v *verifier) checkJoin(j *plan.Join, visible map[expr.ColumnID]types.Type) {
	v.checkCondition(j.Condition)
	v.checkCondition(j.Test)
	for _, key := range j.Keys {
		v.require(within(key.Left, outputs(j.Left)) && within(key.Right, outputs(j.Right)), "has a key that reads the wrong side")
		v.checkType("a key", key.Right.Type, key.Left.Type)
	}
	for _, column := range j.Output {
		if column.ID != j.Mark.ID && column.ID != j.Failure.ID {
			v.checkExpr(column.Ref(), visible)
		}
	}
}

// verifyFinished checks what Query promises to distribution and execution.
func verifyFinished(root plan.Node, result []expr.Column) error {
	v := verifier{node: root}
	v.require(slices.Equal(root.Columns(), result), "gives %v, not %v", root.Columns(), result)
	// Parents come first, and a dynamic filter's source is above its targets.
	built := map[plan.FilterID]bool{}
	plan.Walk(root, func(node plan.Node) {
		v.node = node
		switch n := node.(type) {
		case *plan.Join:
			v.require(!n.Lateral, "is lateral")
			for _, filter := range n.Filters {
				built[filter.ID] = true
			}
		case *plan.Sort:
			built[n.Cutoff] = true
		case *plan.Scan:
			for _, target := range n.Dynamic {
				v.require(built[target.ID], "waits for dynamic filter %d, which nothing above it builds", target.ID)
			}
		case *plan.Aggregate:
			for _, call := range n.Calls {
				v.require(len(call.Func.Parts) == 0 && !isUnorderedDistinct(call), "has a call of %s that was not split", call.Func.Name)
			}
		}
	})
	return v.fault
}
