package expr

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Filter finds the rows for which a condition is true. Like a Program, it belongs to one worker.
type Filter struct {
	terms []filterTerm
	mask  []bool
	truth []bool
	kept  []int32
	rows  []int32
}

type filterTerm struct {
	step
	// trivial terms cannot fail, and cost less for all rows than selecting some would.
	trivial bool
}

// NewFilter prepares a condition over batches of the input columns. Nil is true.
func NewFilter(env *function.Env, condition *Expr, input []Column) *Filter {
	f := &Filter{}
	for _, term := range condition.Conjuncts() {
		f.terms = append(f.terms, filterTerm{compiler{env: env, input: input}.compile(term), term.IsTrivial()})
	}
	return f
}

// IsTrivial reports whether e only compares fixed-width columns and constants.
func (e *Expr) IsTrivial() bool {
	return e.Op == OpCompare && !e.Any(func(node *Expr) bool {
		narrow := node.Type.Layout() != types.LayoutBytes || node.Type.Is(types.KindNumeric) && (node.Type.Mod.Set || node.Op == OpConst)
		return node != e && (node.Op != OpColumn && node.Op != OpConst || !narrow)
	})
}

// Rows returns the rows of b that pass, in order. The list lasts until the next call.
func (f *Filter) Rows(b *vector.Batch) ([]int32, error) { return f.Narrow(b, vector.AllRows(b.Len)) }

// Narrow is Rows for the listed rows alone.
func (f *Filter) Narrow(b *vector.Batch, rows []int32) ([]int32, error) {
	for terms := f.terms; len(terms) > 0 && len(rows) > 0; {
		in := scope{batch: b, rows: rows}
		if len(rows) == b.Len {
			in.rows = nil
		}
		result, err := terms[0].eval(in)
		if err != nil {
			return nil, err
		}
		truth := vector.Truth(result, &f.truth)
		for terms = terms[1:]; in.rows == nil && len(terms) > 0 && terms[0].trivial && worthDense(truth); terms = terms[1:] {
			f.mask = append(f.mask[:0], truth...)
			if result, err = terms[0].eval(in); err != nil {
				return nil, err
			}
			vector.AndMarks(f.mask, vector.Truth(result, &f.truth))
			truth = f.mask
		}
		f.kept = vector.TrueRows(truth, f.kept)
		f.rows = vector.Sized(f.rows, len(f.kept))
		if in.rows == nil {
			f.rows, f.kept = f.kept, f.rows
		} else {
			vector.Gather(f.rows, rows, f.kept)
		}
		rows = f.rows
	}
	return rows, nil
}

// worthDense reports whether so many rows are left that they touch most cache lines anyway.
func worthDense(truth []bool) bool { return vector.CountMarks(truth)*12 > len(truth) }
