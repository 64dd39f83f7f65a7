package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// maxCascadedSets bounds the operators that cascadeGroupingSets makes.
const maxCascadedSets = 64

// cascadeGroupingSets aggregates the rows once, by the keys of all the sets, and
// then each set from the smallest finer one, where an Expand would copy every row
// for every set. A group is a union of finer groups, whose results merge into its own.
func (o *optimizer) cascadeGroupingSets(node plan.Node) plan.Node {
	whole, ok := node.(*plan.Aggregate)
	if !ok || !whole.Mergeable() || isVolatile(whole) {
		return node
	}
	expand, ok := whole.Input.(*plan.Expand)
	if !ok || len(expand.Projections) > maxCascadedSets {
		return node
	}
	common, sources := commonProjections(expand)
	sets := groupingSets(whole, expand)
	if sets == nil || !reads(&plan.Aggregate{Calls: whole.Calls}).SubsetOf(expr.SetOf(common)) {
		return node
	}
	finest := &plan.Aggregate{Unary: plan.Over(expand.Input), Calls: o.partsOf(whole.Calls, pairing(common, sources)), Role: whole.Role}
	finest.Keys = needed(expand.Input.Columns(), reads(&plan.Values{Tuples: sets}))
	c := cascade{optimizer: o, levels: []*level{o.newLevel(finest, finest.Keys)}}

	union := &plan.Union{Output: whole.Columns()}
	slices.SortStableFunc(sets, func(a, b []*expr.Expr) int { return len(keysOf(b, finest)) - len(keysOf(a, finest)) })
	for _, set := range sets {
		keys := keysOf(set, finest)
		reader, renamed := c.read(c.levelOf(keys), keys)
		p := &plan.Project{Unary: plan.Over(reader), Output: o.freshColumns(union.Output)}
		p.Values = slices.Concat(set, refs(reader.Output[len(keys):]))
		rename(p, renamed)
		union.Branches = append(union.Branches, p)
	}
	node = union
	for _, l := range slices.Backward(c.levels) {
		node = &plan.With{Shared: l.shared, Name: "grouping set", Producer: l.node, Body: node}
	}
	return node
}

// groupingSets returns the values of whole's keys in each projection, if they are
// columns and constants, and the last one numbers the projections.
func groupingSets(whole *plan.Aggregate, expand *plan.Expand) (sets [][]*expr.Expr) {
	for number, projection := range expand.Projections {
		var set []*expr.Expr
		for _, key := range whole.Keys {
			set = append(set, projection[plan.Position(expand.Output, key.ID)])
		}
		if len(set) == 0 || !every(set, func(e *expr.Expr) bool { return e.Op == expr.OpColumn || isConstant(e) }) {
			return nil
		}
		if last, ok := constantInt(set[len(set)-1]); !ok || last != int64(number) {
			return nil
		}
		sets = append(sets, set)
	}
	return sets
}

func keysOf(set []*expr.Expr, finest *plan.Aggregate) []expr.Column {
	return needed(finest.Keys, reads(&plan.Project{Values: set}))
}

// level is the groups of one set of keys.
type level struct {
	shared plan.SharedID
	node   *plan.Aggregate
	// keys are node's, under the ids that they have in the rows.
	keys []expr.Column
}

func (o *optimizer) newLevel(node *plan.Aggregate, keys []expr.Column) *level {
	return &level{o.ids.Shared(), node, keys}
}

// cascade holds the levels so far, finest first.
type cascade struct {
	*optimizer
	levels []*level
}

// levelOf returns the level of exactly these keys, which it adds if need be.
func (c *cascade) levelOf(keys []expr.Column) *level {
	var finer *level
	for _, l := range c.levels {
		if expr.SetOf(keys).SubsetOf(expr.SetOf(l.keys)) {
			finer = l
		}
	}
	if len(finer.keys) == len(keys) {
		return finer
	}
	reader, _ := c.read(finer, keys)
	merged := &plan.Aggregate{Unary: plan.Over(reader), Keys: slices.Clone(reader.Output[:len(keys)]), Role: finer.node.Role}
	for i, call := range finer.node.Calls {
		call.Output = c.ids.Column(call.Output.Name, call.Output.Type)
		merged.Calls = append(merged.Calls, mergeOf(call, reader.Output[len(keys)+i]))
	}
	c.levels = append(c.levels, c.newLevel(merged, keys))
	return c.levels[len(c.levels)-1]
}

// read returns a reader of some of a level's keys and then its results, and what it calls those keys.
func (c *cascade) read(l *level, keys []expr.Column) (*plan.SharedScan, substitution) {
	columns := append(chosen(l.node.Keys, flags(l.keys, expr.SetOf(keys))), l.node.Columns()[len(l.keys):]...)
	reader := &plan.SharedScan{Shared: l.shared, Name: "grouping set", Output: c.freshColumns(columns)}
	for _, column := range columns {
		reader.From = append(reader.From, column.ID)
	}
	return reader, pairing(keys, refs(reader.Output))
}
