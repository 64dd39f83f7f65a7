package catalog

import (
	"math"
	"slices"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// IDLimit is above the id of everything in the log. The OIDs beyond it are for constraints, arrays of users' types and what is temporary.
const IDLimit = 1 << 29

// Database is a namespace of schemas.
type Database struct {
	ID      ID
	Name    string
	Comment string
	// Collation is empty for code point order.
	Collation string
}

// Generated says how a column gets its values, beyond having a default. Its text is stored.
type Generated string

// The generations. An identity's Default draws from its sequence, and a computed column's reads the row.
const (
	IdentityAlways    Generated = "always"
	IdentityByDefault Generated = "by default"
	Computed          Generated = "stored"
)

// IsIdentity reports whether a column of this generation has a sequence that is a part of it.
func (g Generated) IsIdentity() bool { return g == IdentityAlways || g == IdentityByDefault }

// Materialization is what makes a table a materialized view. Query and Reads are as in a View.
type Materialization struct {
	Query     string
	Reads     []ID
	Populated bool
}

// Index is an index that was declared. Nothing is built for it: it is there for tools, and if it is unique, it is a Key.
type Index struct {
	Header
	Table ID
	// OfColumns has every column of the table that it mentions. Its expressions call them $1 onwards.
	OfColumns []ColumnID
	// Uses has the enums that its expressions name.
	Uses []ID
	IndexShape
}

// IndexShape is the stored form of an index's clauses.
type IndexShape struct {
	Method   string     `json:"method"`
	Keys     []IndexKey `json:"keys"`
	Included []ColumnID `json:"included,omitempty"`
	// Predicate is the SQL text of its WHERE, or empty.
	Predicate string `json:"predicate,omitempty"`
	Unique    bool   `json:"unique,omitempty"`
	// NullsEqual is NULLS NOT DISTINCT.
	NullsEqual bool `json:"nulls_equal,omitempty"`
	// Valid is as in KeyOptions.
	Valid bool `json:"valid,omitempty"`
}

// IndexKey is a Column, or else the SQL text of an Expression.
type IndexKey struct {
	Column     ColumnID `json:"column,omitempty"`
	Expression string   `json:"expression,omitempty"`
	Descending bool     `json:"descending,omitempty"`
	NullsFirst bool     `json:"nulls_first,omitempty"`
}

// Sequence gives out numbers. Where it stands is no part of any snapshot.
type Sequence struct {
	Header
	// Table, unless 0, has the Column that owns the sequence. With Identity it is a part of that column.
	Table    ID
	Column   ColumnID
	Identity bool
	Series
}

// SequenceColumns are what reading a sequence as a table gives.
var SequenceColumns = []Column{
	{ID: 1, Name: "last_value", Type: types.Int8, NotNull: true},
	{ID: 2, Name: "log_cnt", Type: types.Int8, NotNull: true},
	{ID: 3, Name: "is_called", Type: types.Bool, NotNull: true},
}

// Series is the stored form of the numbers that a sequence runs through.
type Series struct {
	TypeOID   uint32 `json:"type"`
	Start     int64  `json:"start"`
	Increment int64  `json:"increment"`
	Min       int64  `json:"min"`
	Max       int64  `json:"max"`
	Cache     int64  `json:"cache"`
	Cycle     bool   `json:"cycle,omitempty"`
}

// Type returns smallint, integer or bigint.
func (s *Series) Type() types.Type {
	t, _ := types.ByOID(s.TypeOID)
	return t
}

// Position is where a sequence stands. Unless Called, Last has not been given out yet.
type Position struct {
	Last   int64 `json:"last"`
	Called bool  `json:"called,omitempty"`
}

// Ahead returns the value that follows a position, and how many there are from it to the end. That is at least one.
func (s *Sequence) Ahead(p Position) (first, count int64, err error) {
	origin, end, endName := s.Min, s.Max, "maximum"
	if s.Increment < 0 {
		origin, end, endName = s.Max, s.Min, "minimum"
	}
	first = p.Last
	switch {
	case !p.Called:
	case s.steps(first) > 0:
		first += s.Increment
	case s.Cycle:
		first = origin
	default:
		return 0, 0, sqlerr.New(sqlerr.SequenceLimitExceeded, `nextval: reached %s value of sequence "%s" (%d)`, endName, s.Name.Name, end)
	}
	return first, int64(min(s.steps(first), math.MaxInt64-1)) + 1, nil
}

// steps returns how many values follow one. The distance to the end may need all 64 bits.
func (s *Series) steps(from int64) uint64 {
	if s.Increment < 0 {
		return uint64(from-s.Min) / uint64(-s.Increment)
	}
	return uint64(s.Max-from) / uint64(s.Increment)
}

// Noun returns what SQL calls a relation: table, materialized view, and so on.
func Noun(relation Relation) string {
	switch relation := relation.(type) {
	case *Table:
		if relation.Materialized != nil {
			return "materialized view"
		}
		return "table"
	case *Sequence:
		return "sequence"
	case *Extension:
		return "extension"
	case *Routine:
		return string(relation.Kind)
	case *Index:
		return "index"
	case *Type:
		return "type"
	default:
		return "view"
	}
}

// AsView returns the query of a materialized view as a view with its id.
func (t *Table) AsView() *View {
	return &View{Header: t.Header, Query: t.Materialized.Query, Reads: t.Materialized.Reads}
}

// Copy returns a stored relation whose columns, constraints, keys and members may be edited.
func Copy(relation Relation) (copied Relation) {
	switch r := relation.(type) {
	case *Table:
		table := *r
		table.Constraints, copied = slices.Clone(r.Constraints), &table
		if r.Materialized != nil {
			table.Materialized = new(*r.Materialized)
		}
	case *Routine:
		copied = new(*r)
	case *View:
		copied = new(*r)
	case *Sequence:
		copied = new(*r)
	case *Extension:
		copied = new(*r)
	case *Index:
		index := *r
		index.Keys, copied = slices.Clone(r.Keys), &index
	case *Type:
		t := *r
		t.Members, t.Constraints, copied = slices.Clone(r.Members), slices.Clone(r.Constraints), &t
	}
	copied.Describe().Columns = slices.Clone(relation.Describe().Columns)
	return copied
}
