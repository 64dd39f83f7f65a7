package bind

import (
	"reflect"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Literals has the dates and times of a prepared query as they were first read, since what their text means depends
// on the settings and the clock. As in PostgreSQL they are read again once the search path, or a relation that the query names, changes.
type Literals struct {
	values    map[literal]types.Value
	path      []string
	relations map[catalog.ID]*catalog.Header
}

type literal struct {
	text string
	of   types.Type
}

// recallLiterals takes up the context's Literals, which only a query or a write keeps.
func (b *Binder) recallLiterals() {
	if b.Literals == nil || b.stmt.Tree.GetSelectStmt() == nil && !isWrite(b.stmt.Tree) {
		return
	}
	b.literals = b.Literals
	if len(b.literals.values) == 0 || b.literals.isStale(b) {
		*b.literals = Literals{values: map[literal]types.Value{}, relations: map[catalog.ID]*catalog.Header{}}
	}
}

func (l *Literals) isStale(b *Binder) bool {
	for id, was := range l.relations {
		if now := b.Catalog.ByID(id); now == nil || !reflect.DeepEqual(was, now.Describe()) {
			return true
		}
	}
	return !slices.Equal(l.path, b.Schemas())
}

// watch notes a relation that the query names.
func (l *Literals) watch(relation catalog.Relation) {
	if _, isVirtual := relation.(*catalog.Virtual); l != nil && !isVirtual {
		l.relations[relation.Describe().ID] = new(*relation.Describe())
	}
}

func (b *Binder) readLiteral(text string, t types.Type) (types.Value, error) {
	if category := t.Element().Category(); b.literals == nil || category != types.CategoryDatetime && !t.Element().Is(types.KindInterval) {
		return codec.ParseValue(b.Env, t, text)
	}
	if value, known := b.literals.values[literal{text, t}]; known {
		return value, nil
	}
	value, err := codec.ParseValue(b.Env, t, text)
	if err == nil {
		b.literals.values[literal{text, t}], b.literals.path = value, b.Schemas()
	}
	return value, err
}
