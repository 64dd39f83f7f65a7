package expr

import (
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Check is what domains ask of a value, and of its parts.
type Check struct {
	// Type is the declared one that the value is to have.
	Type types.Type
	// Conditions are tried in order.
	Conditions []Condition
	Parts      []Part
}

// Condition is one constraint of a domain.
type Condition struct {
	// Test reads nothing but an OpSubject, and must not be false.
	Test      *Expr
	Violation sqlerr.Error
}

// Part is the check of a composite's field, or of each element of an array.
type Part struct {
	// Field counts from 0, and means nothing for an array.
	Field int
	Check *Check
}

// Checked returns e if it passes a check, and otherwise fails.
func Checked(e *Expr, check *Check) *Expr {
	return &Expr{Op: OpChecked, Type: e.Type, Args: []*Expr{e}, Check: check}
}

// Subject returns the value that a Condition tests.
func Subject(t types.Type) *Expr { return &Expr{Op: OpSubject, Type: t} }

// As returns a copy of e that the binder takes to have a type, which differs from e's by no more than a domain.
func (e Expr) As(declared types.Type) *Expr {
	e.Declared = &declared
	return &e
}

// declaring gives a new node a type, which may be a domain.
func (e *Expr) declaring(t types.Type) *Expr {
	e.Type = t.Plain()
	if t.Domain != nil {
		e.Declared = new(t)
	}
	return e
}

func (c *Check) any(test func(*Expr) bool) bool {
	return slices.ContainsFunc(c.Conditions, func(condition Condition) bool { return condition.Test.Any(test) }) ||
		slices.ContainsFunc(c.Parts, func(part Part) bool { return part.Check.any(test) })
}

// same holds within a statement, in which a domain has one set of constraints.
func (c *Check) same(other *Check) bool {
	return c == other || c.Type == other.Type && len(c.Conditions) == len(other.Conditions) && len(c.Parts) == len(other.Parts)
}

type checkedStep struct {
	arg step
	*checker
}

func (s *checkedStep) eval(in scope) (*vector.Vector, error) {
	values, err := s.arg.eval(in)
	if err != nil {
		return nil, err
	}
	return values, s.run(values)
}

// Finder returns a function, for one worker, that gives the first of some values that fails the check, and why.
func (c *Check) Finder(env *function.Env) func(values *vector.Vector) (row int, _ error) {
	compiled := newChecker(env, c)
	return func(values *vector.Vector) (int, error) {
		if values.Len == 0 {
			return 0, nil
		}
		err := compiled.run(values)
		for row := 0; err != nil && row < values.Len; row++ {
			if own := compiled.run(new(values.Slice(row, row+1))); own != nil {
				return row, own
			}
		}
		return 0, err
	}
}

// checker is a compiled Check.
type checker struct {
	*Check
	tests []step
	batch vector.Batch
	// parts has a checker for each of Parts, and gathered the values that wait for it.
	parts    []*checker
	gathered []*vector.Builder
}

func newChecker(env *function.Env, check *Check) *checker {
	c := &checker{Check: check}
	for _, condition := range check.Conditions {
		c.tests = append(c.tests, compiler{env: env}.compile(Not(condition.Test)))
	}
	for _, part := range check.Parts {
		c.parts, c.gathered = append(c.parts, newChecker(env, part.Check)), append(c.gathered, vector.NewBuilder(part.Check.Type.Plain(), nil))
	}
	return c
}

func (c *checker) run(values *vector.Vector) error {
	for i := range c.parts {
		if err := c.runPart(i, values); err != nil {
			return err
		}
	}
	c.batch = vector.Batch{Len: values.Len, Columns: append(c.batch.Columns[:0], values)}
	for i, test := range c.tests {
		broken, err := test.eval(scope{batch: &c.batch})
		if err != nil {
			return err
		}
		var scratch []bool
		if slices.Contains(vector.Truth(broken, &scratch)[:values.Len], true) {
			return new(c.Conditions[i].Violation)
		}
	}
	return nil
}

func (c *checker) runPart(i int, values *vector.Vector) error {
	t, gathered := c.Type.Plain(), c.gathered[i]
	gathered.Reset()
	for row := range values.Len {
		switch {
		case values.IsNull(row):
		case t.Array:
			var dims [types.MaxDimensions]types.Dimension
			for _, rest := types.CutDimensions(values.String(row), dims[:0]); rest != ""; {
				gathered.AppendValue(rest.Next(gathered.Type()))
				if err := c.flush(i, vector.BatchSize); err != nil {
					return err
				}
			}
		default:
			gathered.AppendValue(t.Field(values.String(row), c.Parts[i].Field).Value)
		}
	}
	return c.flush(i, 1)
}

// flush checks what has been gathered of a part, if that is at least so many values.
func (c *checker) flush(i, least int) error {
	if c.gathered[i].Len() < least {
		return nil
	}
	defer c.gathered[i].Reset()
	return c.parts[i].run(c.gathered[i].Vector())
}
