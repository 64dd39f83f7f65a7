package expr

import (
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

// entryStep evaluates an expression of one string column once for each entry of
// its dictionary, when it has a small one, and otherwise row by row.
type entryStep struct {
	column step
	body   step // over a batch of the column alone
	batch  vector.Batch

	dictionary vector.DictionaryID
	results    *vector.Vector // for each entry, and last for null; nil if an entry failed
	// nullResults is set if an entry, and not only null, gives null.
	nullResults bool
	codes       []int32
	picker      vector.Picker
}

// soleStringColumn returns the string column of which e is a pure function, if there is one.
func soleStringColumn(e *Expr) (sole *Expr) {
	other := e.Any(func(node *Expr) bool {
		if node.Op != OpColumn {
			return node.Op == OpCall && node.Func.Volatility == function.Volatile
		}
		if sole == nil {
			sole = node
		}
		return node.Column != sole.Column || node.Type.Category() != types.CategoryString
	})
	if other {
		return nil
	}
	return sole
}

func newEntryStep(c compiler, e, column *Expr) *entryStep {
	inner := compiler{env: c.env, input: []Column{{ID: column.Column}}, perEntry: true}
	return &entryStep{column: c.compile(column), body: inner.compile(e)}
}

func (s *entryStep) eval(in scope) (*vector.Vector, error) {
	column, err := s.column.eval(in)
	if err != nil {
		return nil, err
	}
	// A few rows do not pay for evaluating a whole dictionary.
	const entriesPerRow = 32
	if column.Dictionary != s.dictionary && column.HasSmallDictionary() && len(column.Offsets) <= entriesPerRow*column.Len {
		s.evalEntries(column)
	}
	if column.Dictionary != s.dictionary || s.results == nil || column.Codes == nil {
		if s.results != nil {
			s.dictionary, s.results = 0, nil // the body is about to overwrite them
		}
		return s.run(column)
	}
	codes := column.Codes
	if column.Nulls != nil {
		s.codes = append(s.codes[:0], codes...)
		codes = s.codes
		for i, null := range column.Nulls {
			if null {
				codes[i] = int32(s.results.Len - 1)
			}
		}
	}
	results := *s.results
	if column.Nulls == nil && !s.nullResults {
		results.Nulls = nil
	}
	return s.picker.Pick(&results, codes), nil
}

func (s *entryStep) run(column *vector.Vector) (*vector.Vector, error) {
	s.batch = vector.Batch{Len: column.Len, Columns: append(s.batch.Columns[:0], column)}
	return s.body.eval(scope{batch: &s.batch})
}

// evalEntries ignores a failure: it may be on an entry that no row here has.
func (s *entryStep) evalEntries(column *vector.Vector) {
	entries := column.Entries()
	withNull := vector.NewBuilder(column.Type, nil)
	withNull.AppendVector(&entries)
	withNull.AppendNull()
	s.dictionary, s.results = column.Dictionary, nil
	results, err := s.run(withNull.Vector())
	if err != nil {
		return
	}
	kept := *results
	if kept.Layout == types.LayoutBytes {
		kept.Dictionary = vector.NewDictionaryID()
	}
	s.results, s.nullResults = &kept, kept.Nulls != nil && slices.Contains(kept.Nulls[:entries.Len], true)
}
