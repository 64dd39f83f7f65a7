package explain

import (
	"fmt"
	"strconv"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// Operator returns what EXPLAIN and system.query_profile call a node, and what sets it apart from its kind.
func Operator(node plan.Node) (name, detail string) {
	switch node := node.(type) {
	case *plan.Scan:
		return "Scan", node.Table.Name.Name
	case *plan.Values:
		return "Values", ""
	case *plan.External:
		return "External", node.Name
	case *plan.Filter:
		return "Filter", ""
	case *plan.Project:
		return "Project", ""
	case *plan.Expand:
		return "Expand", ""
	case *plan.Unnest:
		return "Unnest", ""
	case *plan.Union:
		return "Union", ""
	case *plan.Join:
		if len(node.Keys) == 0 {
			return "NestedLoopJoin", node.Kind.String()
		}
		return "HashJoin", node.Kind.String()
	case *plan.Aggregate:
		return aggregateOperator(node)
	case *plan.Window:
		return "Window", ""
	case *plan.Sort:
		return "Sort", ""
	case *plan.Limit:
		return "Limit", ""
	case *plan.With:
		return "Multicast", node.Name
	case *plan.SharedScan:
		return "SharedScan", node.Name
	case *plan.Recursive:
		return "Recursive", node.Name
	case *plan.Write:
		return "TableSink", node.Table.Name.Name
	case *plan.Exchange:
		return "Exchange", node.Kind.String()
	case *plan.Receive:
		return "Receive", fmt.Sprintf("from fragment %d", node.From)
	}
	return fmt.Sprintf("%T", node), ""
}

func aggregateOperator(a *plan.Aggregate) (name, detail string) {
	if a.Partial {
		detail = "partial"
	}
	if a.Role == plan.SetOperation {
		return "SetOp", detail
	}
	return "Aggregate", detail
}

// properties collects the lines beneath an operator's heading.
type properties []string

func (p *properties) add(label, value string) {
	if value != "" {
		*p = append(*p, label+": "+value)
	}
}

func (d *describer) optional(e *expr.Expr) string {
	if e == nil {
		return ""
	}
	return d.expr(e)
}

func (d *describer) properties(node plan.Node) properties {
	var p properties
	switch node := node.(type) {
	case *plan.Scan:
		d.scan(&p, node)
	case *plan.Values, *plan.External, *plan.Union, *plan.SharedScan, *plan.Recursive:
		d.columns(&p, node)
	case *plan.Filter:
		p.add("condition", d.expr(node.Condition))
	case *plan.Project:
		p.add("columns", d.projection(node.Output, node.Values))
	case *plan.Expand:
		for _, values := range node.Projections {
			p.add("columns", d.projection(node.Output, values))
		}
	case *plan.Unnest:
		for _, call := range node.Calls {
			p.add("call", list(call.Output, d.column)+" := "+call.Func.Name+"("+list(call.Args, d.expr)+")")
		}
		if node.Failure.ID != 0 {
			p.add("errors", d.column(node.Failure))
		}
	case *plan.Join:
		d.join(&p, node)
	case *plan.Aggregate:
		p.add("keys", list(node.Keys, d.column))
		p.add("calls", list(node.Calls, d.aggregateCall))
	case *plan.Window:
		p.add("partition", list(node.Partition, d.column))
		p.add("order", list(node.Order, d.sortKey))
		p.add("calls", list(node.Calls, d.windowCall))
	case *plan.Sort:
		p.add("order", list(node.Keys, d.sortKey))
		if node.Top > 0 {
			p.add("top", strconv.FormatInt(node.Top, 10))
		}
		if node.Cutoff != 0 {
			p.add(fmt.Sprintf("builds dynamic filter %d", node.Cutoff), d.sortKey(node.Keys[0]))
		}
	case *plan.Limit:
		p.add("count", d.optional(node.Count))
		p.add("offset", d.optional(node.Offset))
		p.add("ties", list(node.Ties, d.sortKey))
	case *plan.Exchange:
		if node.Kind != plan.Tablet {
			p.add("keys", list(node.Keys, d.expr))
		}
	case *plan.Receive:
		p.add("merge", list(node.Order, d.sortKey))
	}
	return append(p, node.Info().Notes...)
}

// columns lists what a source of rows gives, unless VERBOSE does so for every operator.
func (d *describer) columns(p *properties, node plan.Node) {
	if !d.show.Verbose {
		p.add("columns", list(node.Columns(), d.column))
	}
}

func (d *describer) scan(p *properties, scan *plan.Scan) {
	d.columns(p, scan)
	p.add("filter", d.optional(scan.Filter))
	for _, target := range scan.Dynamic {
		p.add(fmt.Sprintf("dynamic filter %d", target.ID), d.expr(target.Key)+d.filterOrigins[target.ID])
	}
}

func (d *describer) join(p *properties, join *plan.Join) {
	p.add("keys", list(join.Keys, func(key plan.JoinKey) string {
		if key.NullsEqual {
			return d.expr(expr.NotDistinct(key.Left, key.Right))
		}
		return d.operand(key.Left) + " = " + d.operand(key.Right)
	}))
	p.add("condition", d.optional(join.Condition))
	if join.Kind == plan.MarkJoin {
		test := "EXISTS"
		if join.Test != nil {
			test = "ANY (" + d.expr(join.Test) + ")"
		}
		p.add("mark", d.column(join.Mark)+" := "+test)
	}
	if join.Failure.ID != 0 {
		p.add("errors of the right side", d.column(join.Failure))
	}
	if join.Lateral {
		p.add("lateral", "true")
	}
	for _, filter := range join.Filters {
		scope := ""
		if filter.Global {
			scope = " (merged across nodes)"
		}
		p.add(fmt.Sprintf("builds dynamic filter %d", filter.ID), d.expr(join.Keys[filter.Key].Right)+scope)
	}
}

func (d *describer) projection(output []expr.Column, values []*expr.Expr) string {
	items := make([]string, len(output))
	for i, column := range output {
		if items[i] = d.column(column); values[i].Column != column.ID {
			items[i] += " := " + d.expr(values[i])
		}
	}
	return list(items, func(item string) string { return item })
}

func (d *describer) aggregateCall(call plan.AggregateCall) string {
	args := list(call.Args, d.expr)
	if call.Distinct {
		args = "DISTINCT " + args
	}
	if len(call.Order) > 0 {
		args += " ORDER BY " + list(call.Order, d.sortKey)
	}
	return d.filteredCall(call.Output, call.Func.Name, args, call.Filter)
}

func (d *describer) filteredCall(output expr.Column, name, args string, filter *expr.Expr) string {
	text := d.column(output) + " := " + name + "(" + args + ")"
	if filter != nil {
		text += " FILTER (WHERE " + d.expr(filter) + ")"
	}
	return text
}

func (d *describer) windowCall(call plan.WindowCall) string {
	name := string(call.Func)
	if call.Aggregate != nil {
		name = call.Aggregate.Name
	}
	text, frame := d.filteredCall(call.Output, name, list(call.Args, d.expr), call.Filter), call.Frame
	if frame == (plan.Frame{End: plan.FrameBound{Kind: plan.CurrentRow}}) {
		return text
	}
	return fmt.Sprintf("%s %s BETWEEN %s AND %s%s", text, [...]string{"RANGE", "ROWS", "GROUPS"}[frame.Unit],
		d.frameBound(frame.Start), d.frameBound(frame.End),
		[...]string{"", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES"}[frame.Exclude])
}

func (d *describer) frameBound(bound plan.FrameBound) string {
	words := [...]string{"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING", "UNBOUNDED FOLLOWING"}
	return d.optional(bound.Offset) + words[bound.Kind]
}
