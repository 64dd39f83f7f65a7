package distribute

import (
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// placeExpand keeps a key only if every projection passes it along, which a ROLLUP's total does not.
func (p *planner) placeExpand(expand *plan.Expand) placed {
	input := p.placeInput(expand, expand.Input)
	offered := input.project(expand.Output, expand.Projections[0])
	for _, values := range expand.Projections[1:] {
		offered = offered.intersect(input.project(expand.Output, values))
	}
	return above(expand, placed{input.node, offered})
}

func (p *planner) placeUnion(union *plan.Union) placed {
	branches := make([]placed, len(union.Branches))
	var offered distribution
	for i, branch := range union.Branches {
		branches[i] = p.place(branch)
		renamed := branches[i].project(union.Output, refs(branches[i].node.Columns()))
		if i == 0 {
			offered = renamed
		}
		offered = offered.intersect(renamed)
	}
	for i, branch := range branches {
		if branch.form == single && offered.form != single {
			// The union runs on every peer, and this branch must not. Its rows stay where they are, if that is one of them.
			branch = p.shuffle(branch, nil, []plan.Peer{min(p.coordinator[0], p.everyone[len(p.everyone)-1])})
		}
		union.Branches[i] = branch.node
	}
	return placed{union, offered}
}

// placeLimit counts on the coordinator, after each peer has dropped the rows that cannot be needed.
func (p *planner) placeLimit(limit *plan.Limit) placed {
	input := p.place(limit.Input)
	if wanted, known := limit.RowsWanted(); known && input.form != single {
		early := &plan.Limit{Count: expr.Int(types.Int8, wanted)}
		early.Rows = min(input.node.Info().Rows, float64(wanted)*float64(len(p.everyone)))
		input = above(early, input)
	}
	return above(limit, p.gather(input))
}
