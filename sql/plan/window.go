package plan

import (
	"fmt"
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
)

// Window extends each row with functions of the rows in its partition. It sorts its input itself.
type Window struct {
	Unary
	Partition []expr.Column
	Order     []SortKey
	Calls     []WindowCall
	// Top, unless zero, promises that only so many leading rows of each partition are wanted, and with Ties their peers.
	Top  int64
	Ties bool
}

// WindowFunc names a function that exists only over windows, as SQL does.
type WindowFunc string

// The window functions. Lag and Lead always have three arguments.
const (
	RowNumber   WindowFunc = "row_number"
	Rank        WindowFunc = "rank"
	DenseRank   WindowFunc = "dense_rank"
	PercentRank WindowFunc = "percent_rank"
	CumeDist    WindowFunc = "cume_dist"
	Ntile       WindowFunc = "ntile"
	Lag         WindowFunc = "lag"
	Lead        WindowFunc = "lead"
	FirstValue  WindowFunc = "first_value"
	LastValue   WindowFunc = "last_value"
	NthValue    WindowFunc = "nth_value"
	// FirstOfKeys is true of a row unless one of its arguments is that of an earlier row of which it was true. Nulls
	// do not count. It is for a window without partitions, and SQL cannot call it.
	FirstOfKeys WindowFunc = "first_of_keys"
)

// WindowCall is a call of Func, or if that is empty of Aggregate. The optimizer
// leaves no Aggregate that has Parts.
type WindowCall struct {
	Output    expr.Column
	Func      WindowFunc
	Aggregate *function.Aggregate
	Args      []*expr.Expr
	Filter    *expr.Expr
	Frame     Frame
}

// Frame is the rows of its partition that a call sees.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameBound
	Exclude    FrameExclusion
}

// FrameUnit is what a frame's offsets count.
type FrameUnit uint8

// The units.
const (
	FrameRange FrameUnit = iota
	FrameRows
	FrameGroups
)

// FrameBound is one end of a frame.
type FrameBound struct {
	Kind BoundKind
	// Offset goes with Preceding and Following, and reads no column of the input.
	// It is a bigint, or in a FrameRange a distance along the one Order key.
	Offset *expr.Expr
}

// BoundKind says where a frame starts or ends.
type BoundKind uint8

// The kinds of bound.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// FrameExclusion is the rows around the current one that a frame leaves out.
type FrameExclusion uint8

// The exclusions.
const (
	ExcludeNothing FrameExclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

func (w *Window) Columns() []expr.Column {
	columns := slices.Clone(w.Input.Columns())
	for _, call := range w.Calls {
		columns = append(columns, call.Output)
	}
	return columns
}

func (w *Window) Exprs() (all []**expr.Expr) {
	for i := range w.Calls {
		call := &w.Calls[i]
		all = appendPlace(append(all, places(call.Args)...), &call.Filter)
		all = appendPlace(appendPlace(all, &call.Frame.Start.Offset), &call.Frame.End.Offset)
	}
	return all
}

func (w *Window) IsPure() bool           { return true }
func (w *Window) Accept(visitor Visitor) { visitor.VisitWindow(w) }

func (w *Window) DefinedColumns() (all []*expr.Column) {
	for i := range w.Calls {
		all = append(all, &w.Calls[i].Output)
	}
	return all
}

func (w *Window) KeyColumns() []*expr.Column {
	return appendSortColumns(addresses(w.Partition), w.Order)
}

func (w *Window) Clone() Node {
	c := *w
	c.Partition = slices.Clone(c.Partition)
	c.Order = slices.Clone(c.Order)
	c.Calls = slices.Clone(c.Calls)
	for i, call := range c.Calls {
		c.Calls[i].Args = slices.Clone(call.Args)
	}
	return &c
}

func (w *Window) Heading(bool) (name, detail string) { return "Window", "" }

func (w *Window) Describe(out Printer) {
	out.Property("partition", list(w.Partition, out.Column))
	out.Property("order", list(w.Order, out.SortKey))
	if w.Top > 0 {
		out.Property("top", describeTop(w.Top, w.Ties))
	}
	out.Property("calls", list(w.Calls, func(call WindowCall) string { return call.describe(out) }))
}

func (call WindowCall) describe(out Printer) string {
	name := string(call.Func)
	if call.Aggregate != nil {
		name = call.Aggregate.Name
	}
	text, frame := describeCall(out, call.Output, name, list(call.Args, out.Expr), call.Filter), call.Frame
	if frame == (Frame{End: FrameBound{Kind: CurrentRow}}) {
		return text
	}
	return fmt.Sprintf("%s %s BETWEEN %s AND %s%s", text, [...]string{"RANGE", "ROWS", "GROUPS"}[frame.Unit],
		frame.Start.describe(out), frame.End.describe(out),
		[...]string{"", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES"}[frame.Exclude])
}

func (bound FrameBound) describe(out Printer) string {
	words := [...]string{"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING", "UNBOUNDED FOLLOWING"}
	return out.Expr(bound.Offset) + words[bound.Kind]
}
