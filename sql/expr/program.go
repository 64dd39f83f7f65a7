package expr

import (
	"fmt"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Program evaluates expressions over batches. It owns scratch space, so each worker compiles its own.
type Program struct {
	steps   []step
	scope   scope
	results []*vector.Vector
}

// Compile prepares exprs to be evaluated over batches of the input columns.
func Compile(env *function.Env, exprs []*Expr, input []Column) *Program {
	c := compiler{env: env, input: input, common: &commonSteps{}}
	return &Program{steps: c.compileAll(exprs), results: make([]*vector.Vector, len(exprs))}
}

// Eval returns a vector for each expression. They last until the next call, and no longer than b.
func (p *Program) Eval(b *vector.Batch) ([]*vector.Vector, error) { return p.EvalRows(b, nil) }

// EvalRows is Eval for the listed rows alone, or for all if rows is nil.
func (p *Program) EvalRows(b *vector.Batch, rows []int32) ([]*vector.Vector, error) {
	p.scope = scope{batch: b, rows: rows, round: p.scope.round + 1}
	return p.results, evalAll(p.steps, p.scope, p.results)
}

// EvalConstant evaluates an expression that reads no column.
func EvalConstant(env *function.Env, e *Expr) (types.Value, error) {
	if e.Op == OpConst {
		return e.Value, nil
	}
	results, err := Compile(env, []*Expr{e}, nil).Eval(&vector.Batch{Len: 1})
	if err != nil {
		return types.Null, err
	}
	if result := results[0]; len(result.Data) > function.LongValue && len(result.Offsets) == 2 {
		return result.Peek(0), nil // nothing else will use the program's memory
	}
	return results[0].Value(0), nil
}

// step is a compiled expression. Its result has one value for each row in scope, which has at least one.
type step interface {
	eval(in scope) (*vector.Vector, error)
}

// scope is the rows that reach a step.
type scope struct {
	batch *vector.Batch
	rows  []int32 // nil is all
	round uint64  // changes with each batch
}

func (s scope) len() int {
	if s.rows == nil {
		return s.batch.Len
	}
	return len(s.rows)
}

// narrowed returns the scope of the listed places within s, using scratch.
func (s scope) narrowed(places []int32, scratch *[]int32) scope {
	switch {
	case len(places) == s.len():
	case s.rows == nil:
		s.rows = places
	default:
		*scratch = vector.Sized(*scratch, len(places))
		vector.Gather(*scratch, s.rows, places)
		s.rows = *scratch
	}
	return s
}

func evalAll(steps []step, in scope, results []*vector.Vector) (err error) {
	for i, s := range steps {
		if results[i], err = s.eval(in); err != nil {
			return err
		}
	}
	return nil
}

type compiler struct {
	env   *function.Env
	input []Column
	// common is nil beneath a condition, where steps see rows of their own.
	common *commonSteps
	// perEntry is set beneath a step that already runs once for each value of its column, or has no use for that.
	perEntry bool
}

func (c compiler) conditional() compiler { c.common = nil; return c }

func (c compiler) compileAll(exprs []*Expr) []step {
	steps := make([]step, len(exprs))
	for i, e := range exprs {
		steps[i] = c.compile(e)
	}
	return steps
}

func (c compiler) compile(e *Expr) step {
	switch {
	case e.Op == OpConst:
		return &constantStep{value: vector.OfValue(e.Type, e.Value)}
	case e.Op == OpColumn:
		return &columnStep{position: c.position(e.Column)}
	case e.Op == OpSubject:
		return &columnStep{}
	case e.Op == OpCast && relabels(e.Args[0].Type, e.Type):
		return &relabelStep{arg: c.compile(e.Args[0]), to: e.Type}
	case c.common != nil && !e.IsVolatile():
		return c.common.share(e, c.compileOperation)
	}
	return c.compileOperation(e)
}

func (c compiler) compileOperation(e *Expr) step {
	if !c.perEntry {
		if column := soleColumn(e, isString); column != nil {
			return &entryStep{memo: newMemo(c.env, e, column), column: c.compile(column)}
		}
		if column := soleColumn(e, isCountable); column != nil {
			c.perEntry = true
			if e.Any(isCostly) {
				return &rangeStep{env: c.env, expr: e, sole: column, column: c.compile(column), direct: c.compileOperation(e)}
			}
		}
	}
	switch e.Op {
	case OpCall, OpCast:
		return newCallStep(c, e)
	case OpCompare, OpNotDistinct:
		return newCompareStep(c, e)
	case OpIn:
		return newInStep(c, e)
	case OpIsNull:
		return &isNullStep{arg: c.compile(e.Args[0])}
	case OpNot:
		return &notStep{arg: c.compile(e.Args[0])}
	case OpAnd, OpOr:
		return &connectiveStep{terms: c.conditional().compileAll(e.Args), decisive: e.Op == OpOr}
	case OpTry, OpFailure:
		return newTryStep(c, e)
	case OpChecked:
		return &checkedStep{c.compile(e.Args[0]), newChecker(c.env, e.Check)}
	case OpRaise:
		return &raiseStep{value: c.compile(e.Args[0]), failure: c.compile(e.Args[1])}
	case OpCase:
		return &caseStep{args: c.conditional().compileAll(e.Args), branches: newBranches(e.Type)}
	default:
		return &coalesceStep{args: c.conditional().compileAll(e.Args), branches: newBranches(e.Type)}
	}
}

func (c compiler) position(id ColumnID) int {
	if i := Position(c.input, id); i >= 0 {
		return i
	}
	panic(fmt.Sprintf("expr: column %d is not in the input", id))
}

// commonSteps lets equal subexpressions of a program be evaluated once.
type commonSteps struct{ known []*sharedStep }

// maxCommonSteps keeps the search for a twin from going quadratic.
const maxCommonSteps = 256

func (c *commonSteps) share(e *Expr, compile func(*Expr) step) step {
	for _, known := range c.known {
		if known.expr.Equal(e) {
			return known
		}
	}
	shared := &sharedStep{expr: e, step: compile(e)}
	if len(c.known) < maxCommonSteps {
		c.known = append(c.known, shared)
	}
	return shared
}

type sharedStep struct {
	expr   *Expr
	step   step
	round  uint64
	result *vector.Vector
	err    error
}

func (s *sharedStep) eval(in scope) (*vector.Vector, error) {
	if s.round != in.round {
		s.result, s.err = s.step.eval(in)
		s.round = in.round
	}
	return s.result, s.err
}
