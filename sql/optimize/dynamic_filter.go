package optimize

import (
	"math"
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// addDynamicFilters lets a join that drops its unmatched left rows tell the scans
// beneath them which keys it has. Joins above it must have had their turn.
func (t tracer) addDynamicFilters(node plan.Node) {
	j, ok := node.(*plan.Join)
	if !ok || keepsUnmatchedLeft(j.Kind) {
		return
	}
	for i, key := range j.Keys {
		if slices.ContainsFunc(j.Keys, func(other plan.JoinKey) bool { return other != key && t.canFail(other.Left) }) {
			continue
		}
		var id plan.FilterID
		offered := t.wholeDistinct(j.Right, key.Right)
		t.nullsPass = key.NullsEqual
		t.visit = func(scan *plan.Scan, value *expr.Expr) {
			if wanted := storedDistinct(scan, value); wanted > 0 && offered >= nearlyAll*wanted {
				return // the filter would reject nothing
			}
			if id == 0 {
				id = t.ids.Filter()
				j.Filters = append(j.Filters, plan.FilterSource{ID: id, Key: i})
			}
			scan.Dynamic = append(scan.Dynamic, plan.FilterTarget{ID: id, Key: value})
		}
		t.trace(j.Left, key.Left)
	}
}

// addCutoff lets a Sort that wants only its leading rows tell the scans that stream into it which keys can still lead.
func (t tracer) addCutoff(node plan.Node) {
	sort, ok := node.(*plan.Sort)
	if !ok || sort.Top == 0 || len(sort.Keys) == 0 {
		return
	}
	t.nullsPass, t.streaming = true, true
	t.visit = func(scan *plan.Scan, value *expr.Expr) {
		if value.Op != expr.OpColumn && scan.PathColumn(value) == nil {
			return // computing it twice would cost what the Sort saves
		}
		if sort.Cutoff == 0 {
			sort.Cutoff = t.ids.Filter()
		}
		scan.Dynamic = append(scan.Dynamic, plan.FilterTarget{ID: sort.Cutoff, Key: value})
	}
	t.trace(sort.Input, sort.Keys[0].Column.Ref())
}

func keepsUnmatchedLeft(kind plan.JoinKind) bool {
	return kind == plan.LeftJoin || kind == plan.FullJoin || kind == plan.AntiJoin || kind == plan.MarkJoin
}

// reachesScan is for estimates. It supposes that no error stands in the way, as most will have been deferred.
func (o *optimizer) reachesScan(node plan.Node, key *expr.Expr) (found bool) {
	tracer{optimizer: o, visit: func(*plan.Scan, *expr.Expr) { found = true }}.trace(node, key)
	return found
}

// tracer finds the scans that a filter can be applied at.
type tracer struct {
	*optimizer
	// raising, unless nil, remembers which nodes can fail, and the tracer does not pass those.
	raising   map[plan.Node]bool
	nullsPass bool
	// streaming leaves out the scans that end before the traced node gives a row.
	streaming bool
	visit     func(scan *plan.Scan, key *expr.Expr)
	// visitReader may be nil.
	visitReader func(reader *plan.SharedScan, key *expr.Expr)
}

// tracing makes a step that adds dynamic filters.
func tracing(add func(tracer, plan.Node)) rewrite {
	return inPlace(func(o *optimizer, root plan.Node) {
		if o.env.Settings.EnableDynamicFilters {
			t := tracer{optimizer: o, raising: map[plan.Node]bool{}}
			plan.Walk(root, func(node plan.Node) { add(t, node) })
		}
	})
}

// hidesErrors reports whether node could fail on a row that the filter would drop, so that the outcome would depend on
// when the filter arrives. The key itself may fail, since a scan keeps the rows for which it does.
func (t tracer) hidesErrors(node plan.Node, key *expr.Expr) bool {
	if t.raising == nil {
		return false
	}
	switch n := node.(type) {
	case *plan.Join:
		return t.pairsRaise(n)
	case *plan.Project:
		for i, value := range n.Values {
			if n.Output[i].ID != key.Column && t.canFail(value) {
				return true
			}
		}
		return false
	}
	return t.mayFail(node)
}

// traceSide is trace for an input of a join. A side that loses all its rows keeps the other from failing.
func (t tracer) traceSide(j *plan.Join, side plan.Node, key *expr.Expr) {
	if t.raising != nil {
		failsHere := slices.ContainsFunc(j.Keys, func(pair plan.JoinKey) bool {
			return t.canFail(pair.Left) || side == j.Right && t.canFail(pair.Right)
		})
		if failsHere || side == j.Right && t.raisesErrors(j.Left, t.raising) || side == j.Left && j.Failure.ID == 0 && t.buildRaises(j, t.raising) {
			return
		}
	}
	t.trace(side, key)
}

// trace visits the scans at which rows can be dropped, given that node's rows
// matter only if key is in some set. Dropping them may change other rows of
// node, but only ones whose key is not in the set either.
func (t tracer) trace(node plan.Node, key *expr.Expr) {
	if key.Columns().IsEmpty() || key.IsVolatile() || needsCoordinator(key) || t.hidesErrors(node, key) {
		return
	}
	through := func(input plan.Node, columns []expr.Column, values []*expr.Expr) {
		if within(key, expr.SetOf(columns)) {
			if changed := key.Substitute(pairing(columns, values)); !outgrows(changed, key) {
				t.trace(input, changed)
			}
		}
	}
	switch n := node.(type) {
	case *plan.Scan:
		t.visit(n, key)
	case *plan.SharedScan:
		if t.visitReader != nil {
			t.visitReader(n, key)
		}
	case *plan.Filter:
		t.trace(n.Input, key)
	case *plan.Barrier:
		if passes(n, key) {
			t.trace(n.Input, key)
		}
	case *plan.With:
		t.trace(n.Body, key)
	case *plan.Project:
		through(n.Input, n.Output, n.Values)
	case *plan.Union:
		for _, branch := range n.Branches {
			through(branch, n.Output, refs(branch.Columns()))
		}
	case *plan.Expand:
		columns, values := commonProjections(n)
		through(n.Input, columns, values)
	case *plan.Aggregate:
		if !t.streaming {
			through(n.Input, n.Keys, refs(n.Keys))
		}
	case *plan.Window:
		if !t.streaming {
			through(n.Input, n.Partition, refs(n.Partition))
		}
	case *plan.Unnest:
		through(n.Input, n.Input.Columns(), refs(n.Input.Columns()))
	case *plan.Join:
		t.traceThroughJoin(n, key)
	}
}

func (t tracer) traceThroughJoin(j *plan.Join, key *expr.Expr) {
	side, other, extended := j.Left, j.Right, j.Kind == plan.RightJoin
	onLeft := within(key, outputs(j.Left))
	if !onLeft {
		side, other, extended = j.Right, j.Left, j.Kind == plan.LeftJoin
		if !within(key, outputs(side)) {
			return
		}
	}
	// A row dropped from a null-extended side leaves nulls behind, which must not pass for a key.
	if (extended || j.Kind == plan.FullJoin) && (t.nullsPass || !propagatesNulls(key, key.Columns())) {
		return
	}
	if t.streaming {
		if onLeft {
			t.traceSide(j, side, key)
		}
		return
	}
	t.traceSide(j, side, key)
	for _, pair := range j.Keys {
		near, far := pair.Left, pair.Right
		if !onLeft {
			near, far = far, near
		}
		if near.Equal(key) {
			t.traceSide(j, other, far)
		}
	}
}

// wholeDistinct returns how many values a key takes, if node only joins whole tables and keeps their rows. Otherwise it is 0.
func (o *optimizer) wholeDistinct(node plan.Node, key *expr.Expr) float64 {
	narrowed := anyNode(node, func(node plan.Node) bool {
		switch n := node.(type) {
		case *plan.Scan:
			return n.Filter != nil || len(n.Dynamic) > 0
		case *plan.Join:
			return n.Kind != plan.InnerJoin || n.Condition != nil || n.Rows < nearlyAll*n.Left.Info().Rows
		case *plan.Project, *plan.Barrier:
			return false
		}
		return true
	})
	fewest := math.Inf(1)
	if !narrowed {
		tracer{optimizer: o, visit: func(scan *plan.Scan, value *expr.Expr) { fewest = min(fewest, storedDistinct(scan, value)) }}.trace(node, key)
	}
	if math.IsInf(fewest, 1) {
		return 0
	}
	return fewest
}

// nearlyAll allows for the error of estimates.
const nearlyAll = 0.9

// storedDistinct returns how many values a column has in its table, or 0 if that is not known.
func storedDistinct(scan *plan.Scan, value *expr.Expr) float64 {
	if operand, ok := beforeWidening(value); ok {
		value = operand
	}
	if path := scan.PathColumn(value); path != nil {
		value = path.Ref()
	}
	for _, column := range scan.Read {
		if column.ID == value.Column && scan.Contents() != nil {
			return scan.Contents().Stats[column.Stored.ID].Distinct
		}
	}
	return 0
}

func needsCoordinator(e *expr.Expr) bool {
	return e.Any(func(n *expr.Expr) bool { return n.Op == expr.OpCall && n.Func.OnCoordinator })
}
