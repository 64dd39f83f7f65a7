package optimize

import "github.com/shoaldb/shoal/sql/plan"

// hintFiles shows a filter to the files beneath it, so that they can skip row groups.
// The filter stays, so it is enough that the hint never drops a row that would pass.
func (*optimizer) hintFiles(node plan.Node) {
	if filter, ok := node.(*plan.Filter); ok {
		if input, ok := filter.Input.(*plan.External); ok && input.Files != nil {
			input.Hint = filter.Condition
		}
	}
}
