package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
)

// A shared producer starts with its first reader, when the joins above the others may have built nothing yet. So it
// cannot wait for their dynamic filters. It gets a semi join of its own instead, with copies of their small sides.

// keySet says that a row matters only if its value is among those that key has in the rows of holder.
type keySet struct {
	value  *expr.Expr
	holder plan.Node
	key    *expr.Expr
}

// reduceProducer keeps of a With's rows those that some reader's join could match, if that spares its scans.
func (o *optimizer) reduceProducer(node plan.Node) {
	with, ok := node.(*plan.With)
	if !ok || anyNode(with.Producer, isVolatile) || o.mayNeverEnd(with.Producer) {
		return
	}
	offered, readers := o.keySetsOf(with), readersOf(with)
	if len(readers) == 0 || len(offered) < len(readers) {
		return
	}
	for _, first := range offered[readers[0]] {
		var sets []keySet
		for _, reader := range readers {
			if at := slices.IndexFunc(offered[reader], func(set keySet) bool { return set.value.Equal(first.value) }); at >= 0 {
				sets = append(sets, offered[reader][at])
			}
		}
		if len(sets) == len(readers) && o.spares(with.Producer, sets) {
			with.Producer = o.semiJoinTo(with.Producer, sets)
			return
		}
	}
}

// keySetsOf returns, for each reader that has any, those of the joins that are cheap to copy.
func (o *optimizer) keySetsOf(with *plan.With) map[*plan.SharedScan][]keySet {
	const smaller = 20
	offered, columns, budget := map[*plan.SharedScan][]keySet{}, with.Producer.Columns(), scannedRows(with.Producer)/smaller
	t := tracer{optimizer: o, raising: map[plan.Node]bool{}, visit: func(*plan.Scan, *expr.Expr) {}}
	plan.Walk(with.Body, func(node plan.Node) {
		j, ok := node.(*plan.Join)
		if !ok || keepsUnmatchedLeft(j.Kind) || scannedRows(j.Right) > budget || j.Right.Info().Rows > budget || o.mayFail(j) || !o.mayCopy(j.Right) {
			return
		}
		for _, key := range j.Keys {
			t.visitReader = func(reader *plan.SharedScan, value *expr.Expr) {
				if reader.Shared == with.Shared && !key.NullsEqual && !o.canFail(value) {
					offered[reader] = append(offered[reader], keySet{value.Substitute(sourcesOf(reader, columns)), j.Right, key.Right})
				}
			}
			t.trace(j.Left, key.Left)
		}
	})
	return offered
}

// mayCopy reports whether running a subplan twice gives the same rows, and no error.
func (o *optimizer) mayCopy(node plan.Node) bool {
	return !anyNode(node, dependsOnContext) && !anyNode(node, dependsOnArrival) && !o.mayFailWithin(node)
}

// dependsOnArrival reports whether a node's rows may differ with the order in which its input comes, as those of a LIMIT do.
func dependsOnArrival(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Scan, *plan.Values, *plan.Filter, *plan.Project, *plan.Union, *plan.Barrier, *plan.Join:
		return false
	case *plan.Aggregate:
		return !every(n.Calls, func(call plan.AggregateCall) bool {
			return call.Func.Yield == function.YieldsCount || call.Func.Extreme != 0
		})
	}
	return true
}

// sourcesOf maps a reader's columns to its producer's.
func sourcesOf(reader *plan.SharedScan, produced []expr.Column) substitution {
	sources := substitution{}
	for i, column := range reader.Output {
		sources[column.ID] = produced[plan.Position(produced, reader.From[i])].Ref()
	}
	return sources
}

func scannedRows(node plan.Node) (rows float64) {
	plan.Walk(node, func(node plan.Node) {
		if scan, ok := node.(*plan.Scan); ok {
			stored, _ := scan.Source.EstimatedRows()
			rows += stored
		}
	})
	return rows
}

// spares reports whether a filter of the sets' keys would reach a scan, and drop most of its values.
func (o *optimizer) spares(producer plan.Node, sets []keySet) (spares bool) {
	const fewer = 4
	keys := 0.0
	for _, set := range sets {
		keys += set.holder.Info().Rows
	}
	t := tracer{optimizer: o, raising: map[plan.Node]bool{}, visit: func(scan *plan.Scan, value *expr.Expr) {
		spares = spares || fewer*keys < min(storedDistinct(scan, value), scan.Rows)
	}}
	t.trace(producer, sets[0].value)
	return spares
}

func (o *optimizer) semiJoinTo(producer plan.Node, sets []keySet) plan.Node {
	union := &plan.Union{Output: []expr.Column{o.ids.Column("wanted", sets[0].value.Type)}}
	for _, set := range sets {
		right, renamed := o.clone(set.holder)
		keys := &plan.Project{Unary: plan.Over(right), Output: o.freshColumns(union.Output), Values: []*expr.Expr{set.key.Substitute(renamed)}}
		union.Branches, union.Rows = append(union.Branches, withRowsOf(right, keys)), union.Rows+right.Info().Rows
	}
	keys := []plan.JoinKey{{Left: sets[0].value, Right: union.Output[0].Ref()}}
	return withRowsOf(producer, &plan.Join{Kind: plan.SemiJoin, Left: producer, Right: union, Keys: keys})
}
