package bind

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Anonymous records are compared by their keys, which cannot fail and do not tell types apart. PostgreSQL fails when a comparison
// reaches fields that differ in type, or have no order. So wherever the models allow that, the records are checked as the query runs.

// These give their first argument, unless comparing it with the second, or searching it for that, meets such fields.
const (
	comparedRecord = "record_compared"
	searchedRecord = "record_searched"
)

// elementSearches are the functions and operators that compare the elements of arrays.
var elementSearches = []string{"@>", "<@", "&&", "array_position", "array_positions", "array_remove", "array_replace", "width_bucket"}

// checkSearchable refuses a call of one of elementSearches on elements that cannot be compared, or has its arguments checked.
func (b *Binder) checkSearchable(at int32, args []*expr.Expr) error {
	if b.mayClash(args[0], args[1]) {
		args[1] = b.once(args[1])
		args[0] = internalCall(searchedRecord, args[0].Type, args[0], args[1])
	}
	return checkOrdered(args[0].Type.Element(), "an equality", at)
}

// compared returns left, checked against right if they may clash.
func (b *Binder) compared(left, right *expr.Expr) (_, _ *expr.Expr) {
	if !b.mayClash(left, right) {
		return left, right
	}
	right = b.once(right)
	return internalCall(comparedRecord, left.Type, left, right), right
}

// checkSortable refuses values that cannot be grouped, which takes "an equality" operator, or sorted, which takes "an ordering" one.
func (b *Binder) checkSortable(e *expr.Expr, needed string, at int32) error {
	b.sortsClashing = b.sortsClashing || b.mayClash(e)
	return checkOrdered(e.Type, needed, at)
}

// mayClash reports whether some two of the anonymous records that the expressions give, or hold in arrays, might not be comparable.
func (b *Binder) mayClash(exprs ...*expr.Expr) bool {
	if !slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return e.Type.Element() == types.Record }) {
		return false
	}
	models := b.modelsOf(exprs...)
	return len(models) > 1 || len(models) == 1 && slices.ContainsFunc(models[0].values, func(field *expr.Expr) bool {
		return field.Type == types.Unknown || !field.Type.Ordered() || b.mayClash(field)
	})
}

// guardRecords checks the keys of every node that sorts or groups records which may clash.
func (b *Binder) guardRecords(root plan.Node) {
	if !b.sortsClashing {
		return
	}
	var nodes []plan.Node
	plan.Walk(root, func(node plan.Node) { nodes = append(nodes, node) })
	s := b.newScope(nil)
	for _, node := range nodes {
		switch n := node.(type) {
		case *plan.Sort:
			s.guardKeys(&n.Input, keyValues(n.Keys))
		case *plan.Window:
			s.guardKeys(&n.Input, append(refs(n.Partition), keyValues(n.Order)...))
		case *plan.Aggregate:
			s.guardKeys(&n.Input, refs(n.Keys))
			for _, call := range n.Calls {
				s.guardKeys(&n.Input, append(refs(n.Keys), sortedBy(call)...))
			}
		}
	}
}

func keyValues(keys []plan.SortKey) (values []*expr.Expr) {
	for _, key := range keys {
		values = append(values, key.Column.Ref())
	}
	return values
}

// sortedBy returns what a call sorts the rows of a group by.
func sortedBy(call plan.AggregateCall) []*expr.Expr {
	values := keyValues(call.Order)
	for i := 0; call.Distinct && i < len(call.Args); i++ {
		arg := call.Args[i]
		values = append(values, expr.Case(arg.Type, expr.And(call.Filter), arg, expr.Null(arg.Type)))
	}
	return values
}

// guardKeys compares each row with its neighbor in the order of some keys. If any two rows clash, two neighbors do.
func (s *scope) guardKeys(input *plan.Node, keys []*expr.Expr) {
	for i, key := range keys {
		if !s.mayClash(key) {
			continue
		}
		rows, columns := s.extend(*input, keys[:i+1])
		previous, current := s.ids.Column("previous", key.Type), columns[i].Ref()
		neighbors := &plan.Window{Unary: plan.Over(rows), Partition: columns[:i:i], Order: []plan.SortKey{{Column: columns[i]}}, Calls: []plan.WindowCall{
			{Output: previous, Func: plan.Lag, Args: []*expr.Expr{current, expr.Int(types.Int4, 1), expr.Null(key.Type)}, Frame: defaultFrame},
		}}
		*input = plan.Keep(s.filter(neighbors, internalCall("records_comparable", types.Bool, current, previous.Ref())), (*input).Columns())
	}
}
