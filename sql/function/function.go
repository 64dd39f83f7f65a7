// Package function declares what a SQL function is, and keeps the registry of them.
//
// A function is declared once, with its signature and a vectorized body, by one of
// the sub-packages; importing builtin registers them all. Operators are functions
// named by their symbol. Comparisons are not: package vector has the one order.
// Constant folding and execution run the same body.
package function

import (
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/shred"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Signature is what overload resolution sees of a function.
type Signature struct {
	Name string
	// Args may hold types.Any, AnyElement, AnyCompatible, and arrays, ranges and multiranges of the last two.
	Args []types.Type
	// Admits, unless nil, limits the types that AnyElement may stand for.
	Admits func(types.Type) bool
	// Variadic lets the last argument be given one or more times.
	Variadic bool
	// Result is resolved against the arguments if it is polymorphic.
	Result types.Type
	// Internal hides the function from SQL; only the planner calls it.
	Internal bool
	// TakesRegex says that the second argument is a regular expression, whose classes follow the collation.
	TakesRegex bool
	// Extension, unless empty, must be installed for SQL to see the function, which is then in its schema.
	Extension string
	// Scratch, unless nil, says how much heap the body takes.
	Scratch Scratch
	// Routine is nil for a built-in function.
	Routine *Routine
}

// Volatility says how long a function's answer to the same arguments holds.
type Volatility uint8

// The volatilities, in increasing order.
const (
	Immutable Volatility = iota
	Stable               // for one statement
	Volatile             // not at all
)

// Scalar gives one value for each row.
type Scalar struct {
	Signature
	Volatility Volatility
	// CalledOnNull passes null arguments to the body. Otherwise they give null,
	// and the body sees no nulls.
	CalledOnNull bool
	// OnCoordinator marks a function that needs Env.Session.
	OnCoordinator bool
	// Sequential marks a function that reads or moves the sequence that its first argument names, or a routine that may move any.
	Sequential bool
	// Advances marks the one that gives that sequence's next value.
	Advances   bool
	Failure    Failure
	Arithmetic Arithmetic
	Form       Form
	// Reads, unless nil, says what a call takes from its first argument, a jsonb, given the others. A null one must give null.
	Reads func(constants []types.Value) (shred.Access, bool)
	// ASCIIOnly, unless nil, takes this function's place under a collation that knows only the letters of ASCII.
	ASCIIOnly *Scalar
	// CaseSensitive, unless nil, gives this function's result from arguments in lower case.
	CaseSensitive *Scalar
	New           Kernel
}

// Kernel makes a body for one call site on one worker, so the body may keep
// scratch space or a compiled pattern without locking.
type Kernel func() Body

// Body appends one result for each row to call.Out, which is empty and has the
// result type. It must not keep the arguments.
//
// Unless it is volatile it must have no effect but its result: it may be run on
// values that no row needs, and is run again on the real ones if that fails.
// Guard says what it owes to the memory limit and to cancelling.
type Body func(call *Call) error

// Call is one batch of calls.
type Call struct {
	Env  *Env
	Len  int
	Args []*vector.Vector
	Out  *vector.Builder
}

// Stateless is the Kernel of a body that keeps nothing between batches.
func Stateless(body Body) Kernel { return func() Body { return body } }

// Aggregate gives one value for each group. It has either New or Parts.
type Aggregate struct {
	Signature
	// DirectArgs is how many leading Args an ordered-set aggregate takes before
	// WITHIN GROUP. The rest are the sort keys.
	DirectArgs int
	OrderedSet bool
	// OrderSensitive marks an aggregate whose answer depends on the order of its rows.
	OrderSensitive bool
	// ExactSum marks an aggregate that adds up its argument and never rounds.
	ExactSum bool
	// SkipsNulls says that a row with a null argument counts for nothing.
	SkipsNulls bool
	// IgnoresDuplicates says that DISTINCT makes no difference.
	IgnoresDuplicates bool
	Yield             Yield
	// Extreme is Less for min, and Greater for max.
	Extreme vector.Relation
	// OnCoordinator marks an aggregate that needs Env.Session.
	OnCoordinator bool

	// New returns the state of no groups.
	New func(env *Env, args []types.Type, account *memory.Account) Accumulator
	// Merge, unless nil, aggregates this aggregate's results over parts of a group
	// into its result for the whole: count merges by summing. It merges by itself.
	// Without it, all rows of a group must meet in one accumulator.
	Merge *Aggregate

	// Parts are aggregates over the same arguments from whose results Finish
	// computes this one's: avg is made of sum and count. The planner substitutes them.
	Parts  []*Aggregate
	Finish *Scalar
}

// Accumulator holds the states of groups that are numbered densely from 0.
// It is not safe for concurrent use.
type Accumulator interface {
	// Resize sets the number of groups. New ones have seen no rows; Resize(0) forgets all.
	Resize(groups int)
	// Add feeds row i of args, nulls included, to group groups[i].
	Add(groups []int32, args []*vector.Vector) error
	// Emit appends the results of groups [from, to) to out, which is empty.
	// It leaves their states as they are.
	Emit(from, to int, out *vector.Builder) error
}

// TwoPass is an Accumulator that must be shown all its rows, in any order, before any is added.
// That lets it keep only those that will matter. Only an ordered-set aggregate may be one.
type TwoPass interface {
	FirstPass(groups []int32, args []*vector.Vector) error
}

// Selector is a TwoPass that can do without most of its rows, and so without their being sorted.
type Selector interface {
	TwoPass
	// Select takes the place of Add. Suppose those rows of the first pass that have no null argument to be sorted
	// by group and then in the call's order: fetch returns the last argument at some places, which ascend.
	Select(fetch func(places []int32) (*vector.Vector, error)) error
}

// Set gives any number of rows for each row.
type Set struct {
	Signature
	// Columns names and types the output if there are several columns; otherwise it is Result.
	Columns      []Column
	Volatility   Volatility
	CalledOnNull bool // otherwise a null argument gives no rows
	// OnCoordinator marks a function that needs Env.Session or Env.Objects.
	OnCoordinator bool
	NeverFails    bool
	// Series marks a function of a first value, a last one and perhaps a step. It can fail only because of the step.
	Series bool
	// Unnests marks the function that gives the elements of an SQL array.
	Unnests bool
	// ListsElements marks a function that gives the elements of a jsonb array, as they are or as text.
	ListsElements bool
	New           func() Generator
}

// Column is one output of a Set.
type Column struct {
	Name string
	Type types.Type
}

// Generator produces the rows of one call at a time.
type Generator interface {
	// Start begins the call whose arguments are the given row. They last until it is exhausted.
	Start(env *Env, args []*vector.Vector, row int) error
	// Next appends up to limit rows and returns how many; fewer than limit ends the call.
	Next(out []*vector.Builder, limit int) (int, error)
}
