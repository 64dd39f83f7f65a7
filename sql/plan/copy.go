package plan

import (
	"reflect"
	"slices"
)

// CopyTree returns a tree with the same column ids in which inputs, annotations and a
// join's filters can be changed without touching node's. Expressions and other lists are shared.
func CopyTree(node Node) Node {
	original := reflect.ValueOf(node).Elem()
	fresh := reflect.New(original.Type())
	fresh.Elem().Set(original)
	node = fresh.Interface().(Node)
	node.Info().Notes = slices.Clip(node.Info().Notes)
	switch node := node.(type) {
	case *Union:
		node.Branches = slices.Clone(node.Branches)
	case *Join:
		node.Filters = slices.Clone(node.Filters)
	}
	for _, input := range node.Inputs() {
		*input = CopyTree(*input)
	}
	return node
}
