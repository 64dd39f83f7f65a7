package optimize

import (
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// inlineShared puts a With's producer in the place of its readers, where their
// filters and joins can reach it. That is valid unless it is volatile, and pays
// if there is one reader, or if making its rows again is cheaper than buffering them.
func (o *optimizer) inlineShared(root plan.Node) plan.Node {
	with, ok := root.(*plan.With)
	if !ok {
		return rewriteInputs(root, o.inlineShared)
	}
	with.Producer, with.Body = o.inlineShared(with.Producer), o.inlineShared(with.Body)
	if o.stopped() {
		return with
	}
	readers := len(readersOf(with))
	switch {
	case readers == 0 && !hasEffects(with.Producer):
		return with.Body
	case with.Materialized || readers > 1 && !o.isCheap(with.Producer) || anyNode(with.Producer, isVolatile):
		return with
	}
	return bottomUp(with.Body, func(node plan.Node) plan.Node {
		reader, ok := node.(*plan.SharedScan)
		if !ok || reader.Shared != with.Shared {
			return node
		}
		return o.inPlaceOf(reader, with.Producer, readers > 1)
	})
}

func (o *optimizer) inPlaceOf(reader *plan.SharedScan, producer plan.Node, copied bool) plan.Node {
	columns := producer.Columns()
	var renamed substitution
	if copied {
		producer, renamed = o.clone(producer)
	}
	p := &plan.Project{Unary: plan.Over(producer)}
	for i, column := range reader.Output {
		p.Add(column, columns[plan.Position(columns, reader.From[i])].Ref().Substitute(renamed))
	}
	return p
}

func readersOf(with *plan.With) (readers []*plan.SharedScan) {
	plan.Walk(with.Body, func(node plan.Node) {
		if reader, ok := node.(*plan.SharedScan); ok && reader.Shared == with.Shared {
			readers = append(readers, reader)
		}
	})
	return readers
}

// isCheap reports whether node is small, and either streams stored rows or joins them into more than it reads.
func (o *optimizer) isCheap(node plan.Node) bool {
	const maxNodes, maxTuples = 16, 16
	nodes, joins, stored := 0, 0, int64(0)
	costly := anyNode(node, func(node plan.Node) bool {
		nodes++
		switch n := node.(type) {
		case *plan.Filter, *plan.Project, *plan.Union, *plan.Barrier:
		case *plan.Scan:
			if n.Contents() == nil {
				return true
			}
			stored += n.Contents().Rows
		case *plan.Join:
			joins++
			return n.Kind != plan.InnerJoin && n.Kind != plan.LeftJoin || n.Lateral || nodes > maxNodes
		case *plan.Values:
			return len(n.Tuples) > maxTuples
		default:
			return true
		}
		return nodes > maxNodes
	})
	if costly || joins == 0 {
		return !costly
	}
	trial, _ := o.clone(node)
	limit := 2 * float64(stored)
	// A copy can often do without some of the left joins.
	if anyNode(node, func(node plan.Node) bool { j, ok := node.(*plan.Join); return ok && j.Kind == plan.LeftJoin }) {
		limit = float64(stored)
	}
	return o.orderJoins(o.pushFilters(trial, nil)).Info().Rows > limit
}

// share returns a With, as yet without a body, whose producer gives node's rows,
// and a reader of it that has node's columns.
func (o *optimizer) share(node plan.Node, name string) (*plan.With, *plan.SharedScan) {
	producer, renamed := o.clone(node)
	with := &plan.With{Shared: o.ids.Shared(), Name: name, Producer: producer}
	reader := &plan.SharedScan{Shared: with.Shared, Name: name}
	for _, column := range node.Columns() {
		reader.Output, reader.From = append(reader.Output, column), append(reader.From, renamed[column.ID].Column)
	}
	return with, reader
}

// readAgain returns another reader of some of a reader's columns, under new ids.
func (o *optimizer) readAgain(reader *plan.SharedScan, columns []expr.Column) *plan.SharedScan {
	again := &plan.SharedScan{Shared: reader.Shared, Name: reader.Name, Output: o.freshColumns(columns)}
	for _, column := range columns {
		again.From = append(again.From, reader.From[plan.Position(reader.Output, column.ID)])
	}
	return again
}

// sinkWith moves a With beneath the nodes of one input at the top of its body,
// none of which is a reader, so that it stands between no Sort and what needs the order.
func (o *optimizer) sinkWith(node plan.Node) plan.Node {
	with, ok := node.(*plan.With)
	if !ok {
		return node
	}
	top := with.Body
	inputs := top.Inputs()
	if len(inputs) != 1 {
		return with
	}
	with.Body = *inputs[0]
	with.Rows = with.Body.Info().Rows
	*inputs[0] = o.sinkWith(with)
	return top
}
