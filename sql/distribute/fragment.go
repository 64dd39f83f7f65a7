package distribute

import "github.com/shoaldb/shoal/sql/plan"

// cut describes the fragment that a node will be the root of.
type cut struct {
	peers []plan.Peer
	order []plan.SortKey
}

// fragments cuts the tree, numbering fragments and operators in the order that EXPLAIN shows them.
func (p *planner) fragments(root plan.Node) []plan.Fragment {
	fragments := []plan.Fragment{{Peers: p.coordinator}}
	var sever func(node plan.Node) plan.Node
	severInputs := func(node plan.Node) {
		for _, input := range node.Inputs() {
			*input = sever(*input)
		}
	}
	sever = func(node plan.Node) plan.Node {
		at, isRoot := p.cuts[node]
		if !isRoot {
			severInputs(node)
			return node
		}
		id := plan.FragmentID(len(fragments))
		fragments = append(fragments, plan.Fragment{Root: node, Peers: at.peers})
		severInputs(node)
		if with, ok := node.(*plan.With); ok {
			body := with.Body
			with.Body, with.Rows = nil, with.Producer.Info().Rows
			return body
		}
		return &plan.Receive{Annotations: plan.Annotations{Rows: node.Info().Rows}, From: id, Output: node.Columns(), Order: at.order}
	}
	root = sever(root)
	fragments[0].Root = root
	number(fragments)
	markGlobalFilters(fragments)
	return fragments
}

func number(fragments []plan.Fragment) {
	last := 0
	for _, fragment := range fragments {
		plan.Walk(fragment.Root, func(node plan.Node) {
			last++
			node.Info().ID = last
		})
	}
}

// markGlobalFilters finds the dynamic filters that leave their fragment. A filter that
// stays needs only its own node's build rows, since the scanned rows meet no others.
func markGlobalFilters(fragments []plan.Fragment) {
	type source struct {
		*plan.FilterSource
		fragment int
	}
	sources := map[plan.FilterID]source{}
	for id, fragment := range fragments {
		plan.Walk(fragment.Root, func(node plan.Node) {
			if join, ok := node.(*plan.Join); ok {
				for i, filter := range join.Filters {
					sources[filter.ID] = source{&join.Filters[i], id}
				}
			}
		})
	}
	for id, fragment := range fragments {
		plan.Walk(fragment.Root, func(node plan.Node) {
			if scan, ok := node.(*plan.Scan); ok {
				for _, target := range scan.Dynamic {
					if from, found := sources[target.ID]; found && from.fragment != id {
						from.Global = true
					}
				}
			}
		})
	}
}
