package expr

import (
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// soleColumn returns the column of which e is a pure function, if there is one and its type suits.
func soleColumn(e *Expr, suits func(types.Type) bool) (sole *Expr) {
	other := e.Any(func(node *Expr) bool {
		if node.Op != OpColumn {
			return node.Op == OpCall && (node.Func.Volatility == function.Volatile || node.Func.Routine != nil)
		}
		if sole == nil {
			sole = node
		}
		return node.Column != sole.Column || !suits(node.Type)
	})
	if other {
		return nil
	}
	return sole
}

func isString(t types.Type) bool { return t.Category() == types.CategoryString }

// memo is an expression of one column, and its results for a list of that column's values.
type memo struct {
	body  step // over a batch of the column alone
	batch vector.Batch

	results *vector.Vector // for each value, and last for null; nil if one failed
	// nullResults is set if a value, and not only null, gives null.
	nullResults bool
	codes       []int32
	picker      vector.Picker
}

func newMemo(env *function.Env, e, column *Expr) memo {
	return memo{body: compiler{env: env, input: []Column{{ID: column.Column}}, perEntry: true}.compile(e)}
}

// run overwrites the results.
func (m *memo) run(column *vector.Vector) (*vector.Vector, error) {
	m.results, m.batch = nil, vector.Batch{Len: column.Len, Columns: append(m.batch.Columns[:0], column)}
	return m.body.eval(scope{batch: &m.batch})
}

// fill ignores a failure: it may be on a value that no row has.
func (m *memo) fill(values *vector.Builder) {
	values.AppendNull()
	results, err := m.run(values.Vector())
	if err != nil {
		return
	}
	kept := *results
	if kept.Layout == types.LayoutBytes {
		kept.Dictionary = vector.NewDictionaryID()
	}
	m.results, m.nullResults = &kept, kept.Nulls != nil && slices.Contains(kept.Nulls[:kept.Len-1], true)
}

// recall returns the results at some places in the list. A null's place may be anything.
func (m *memo) recall(places []int32, nulls []bool) *vector.Vector {
	if nulls != nil {
		m.codes = append(m.codes[:0], places...)
		places = m.codes
		for i, null := range nulls {
			if null {
				places[i] = int32(m.results.Len - 1)
			}
		}
	}
	results := *m.results
	if nulls == nil && !m.nullResults {
		results.Nulls = nil
	}
	return m.picker.Pick(&results, places)
}

// entryStep evaluates an expression of one string column once for each entry of
// its dictionary, when it has a small one, and otherwise row by row.
type entryStep struct {
	memo
	column     step
	dictionary vector.DictionaryID
}

func (s *entryStep) eval(in scope) (*vector.Vector, error) {
	column, err := s.column.eval(in)
	if err != nil {
		return nil, err
	}
	// A few rows do not pay for evaluating a whole dictionary.
	const entriesPerRow = 32
	if column.Dictionary != s.dictionary && column.HasSmallDictionary() && len(column.Offsets) <= entriesPerRow*column.Len {
		entries, values := column.Entries(), vector.NewBuilder(column.Type, nil)
		values.AppendVector(&entries)
		s.fill(values)
		s.dictionary = column.Dictionary
	}
	if column.Dictionary != s.dictionary || s.results == nil || column.Codes == nil {
		if s.results != nil {
			s.dictionary = 0
		}
		return s.run(column)
	}
	return s.recall(column.Codes, column.Nulls), nil
}
