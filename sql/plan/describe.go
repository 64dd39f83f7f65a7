package plan

import (
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
)

// Printer is what a node describes itself to, for EXPLAIN.
type Printer interface {
	// Property adds a line beneath the node's heading, unless value is empty.
	Property(label, value string)
	// Verbose reports whether EXPLAIN was given that option.
	Verbose() bool

	// Expr returns an expression as SQL, and nothing for nil. Operand adds parentheses if it has an operator.
	Expr(*expr.Expr) string
	Operand(*expr.Expr) string
	// Column returns a name that no other column of the plan has.
	Column(expr.Column) string
	SortKey(SortKey) string
	// FilterOrigin says what a dynamic filter is built from.
	FilterOrigin(FilterID) string
}

// describeColumns lists what a source of rows gives, unless VERBOSE does so for every node.
func describeColumns(out Printer, node Node) {
	if !out.Verbose() {
		out.Property("columns", list(node.Columns(), out.Column))
	}
}

func tableName(table *catalog.Table, withSchema bool) string {
	if withSchema {
		return table.Name.String()
	}
	return table.Name.Name
}

func list[T any](items []T, show func(T) string) string {
	shown := make([]string, len(items))
	for i, item := range items {
		shown[i] = show(item)
	}
	return strings.Join(shown, ", ")
}
