package bind

import (
	"maps"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Views, defaults and checks are stored as the text that their author wrote, edited
// so that it keeps its meaning under any search path and after any ALTER.

// definition is what binding has learned of a text that is stored.
type definition struct {
	edits edits
	// relations are the places where it names one of the catalog's.
	relations map[*pg.RangeVar]*catalog.Header
	uses      map[Origin]bool
	// mentions holds its column references, by location.
	mentions map[int32]*pg.ColumnRef
	// literals holds, by location, the dates, times, regclasses and enums as they were read: what they mean may change.
	literals map[int32]*expr.Expr
	// literalTypes has the type that each literal was given, by location.
	literalTypes map[int32]types.Type
	// typeNames holds the places where it names an enum.
	typeNames map[int32]typeMention
	// objects are the enums that it uses, and the relations that its literals name.
	objects map[catalog.ID]bool
}

// typeMention is a name of so many dotted parts. prefix is what an array's has before its element's.
type typeMention struct {
	enum   catalog.ID
	prefix string
	parts  int
}

func (d *definition) used() []catalog.ID { return slices.Sorted(maps.Keys(d.objects)) }

// noteLiteral is given each literal of a stored text once it has its type.
func (b *binder) noteLiteral(at int32, literal *expr.Expr) {
	b.definition.literalTypes[at] = literal.Type
	if id := namedBy(literal); id != 0 && b.Catalog.ByID(id) != nil {
		b.definition.literals[at], b.definition.objects[id] = literal, true
	} else if literal.Type.Element().Category() == types.CategoryDatetime {
		b.definition.literals[at] = literal
	}
}

// namedBy returns the enum that a literal is of, or the relation that it names, or 0.
func namedBy(literal *expr.Expr) catalog.ID {
	if literal.Type == types.RegClass {
		return catalog.ID(literal.Value.Int)
	}
	return catalog.ID(literal.Type.Enum.OID())
}

// store begins a text that is stored, and so has no parameters. It returns the way back.
func (b *binder) store() (leave func()) {
	previous := b.definition
	b.definition = &definition{
		edits: edits{}, relations: map[*pg.RangeVar]*catalog.Header{}, uses: map[Origin]bool{},
		mentions: map[int32]*pg.ColumnRef{}, literals: map[int32]*expr.Expr{}, literalTypes: map[int32]types.Type{},
		typeNames: map[int32]typeMention{}, objects: map[catalog.ID]bool{},
	}
	return func() { b.definition = previous }
}

// storedText returns a part of the statement with the definition's edits, and its literals and types pinned.
func (b *binder) storedText(start, end int32) string {
	b.pinObjects(b.definition.edits, start)
	return b.definition.edits.apply(b.stmt, start, end)
}

// pinObjects writes dates and times in ISO form, and names enums, their labels and regclasses as in the binder's future.
func (b *binder) pinObjects(changes edits, start int32) {
	plain := function.NewEnv(b.Env.Context)
	for at, literal := range b.definition.literals {
		tokens, _ := b.tokensFrom(at)
		if at < start || tokens[0].Token != pg.Token_SCONST {
			continue
		}
		t, named := literal.Type, b.latest(namedBy(literal))
		if enum, isEnum := named.(*catalog.Enum); isEnum {
			t.Enum = types.EnumOf(uint32(enum.ID), enum.Name.Name, enum.Members).Enum
		}
		written := codec.FormatValue(plain, t, literal.Value)
		if t == types.RegClass {
			written = qualified(named.Describe().Name)
		}
		changes[at] = edit{tokens[0].End, text.QuoteLiteral(written)}
	}
	for at, mention := range b.definition.typeNames {
		name := b.latest(mention.enum).Describe().Name
		name.Name = mention.prefix + name.Name
		changes[at] = edit{b.nameEnd(at, mention.parts), qualified(name)}
	}
}

// pinRelations qualifies the relations that a stored query names, and returns all that it depends on.
func (b *binder) pinRelations() (reads []catalog.ID, temporary bool) {
	for rv, relation := range b.definition.relations {
		if rv.Schemaname == "" {
			b.definition.edits[rv.Location] = edit{rv.Location, quoteName(relation.Name.Schema) + "."}
		}
		reads, temporary = append(reads, relation.ID), temporary || relation.Name.Schema == catalog.TempSchema
	}
	return sortedSet(reads, b.definition.used()), temporary
}

// edits are by the location at which they start.
type edits map[int32]edit

// edit replaces the text up to end.
type edit struct {
	end  int32
	text string
}

// apply returns a part of the statement, edited.
func (all edits) apply(stmt parse.Statement, start, end int32) string {
	var edited strings.Builder
	for _, at := range slices.Sorted(maps.Keys(all)) {
		edited.WriteString(stmt.Between(start, at) + all[at].text)
		start = all[at].end
	}
	return edited.String() + stmt.Between(start, end)
}

// nameEnd returns where a name of so many dotted parts ends.
func (b *binder) nameEnd(start int32, parts int) int32 {
	tokens, _ := b.tokensFrom(start) // a text that was parsed can be scanned
	return tokens[2*(parts-1)].End
}

// use returns a copy of a field's value, so that each mention has its own location.
func (b *binder) use(value *expr.Expr) *expr.Expr {
	if b.definition != nil {
		b.definition.uses[b.origins[value.Column]] = true
		if enum := value.Type.Enum; enum != "" {
			b.definition.objects[catalog.ID(enum.OID())] = true
		}
	}
	if target := b.watched[value.Column]; target != nil {
		b.need(access.Select, target)
	}
	return value.WithArgs(value.Args...)
}

// pinColumn drops the schema from schema.table.column, which would not survive an alias.
func (s *scope) pinColumn(ref *pg.ColumnRef) {
	if extra := len(ref.Fields) - 2; extra > 0 {
		if _, err := s.lookupSource(words(ref.Fields[extra:extra+1]), nowhere); err == nil {
			tokens, _ := s.tokensFrom(ref.Location)
			s.definition.edits[ref.Location] = edit{end: tokens[2*extra].Start}
		}
	}
}

// pinStar spells out a star, unless one of its columns has no name that would find it again.
func (s *scope) pinStar(ref *pg.ColumnRef) {
	fields, _ := s.starFields(ref)
	names := make([]string, len(fields))
	for i, f := range fields {
		path := []*pg.Node{pg.MakeStrNode(f.name)}
		if names[i] = quoteName(f.name); f.table != "" {
			path, names[i] = slices.Insert(path, 0, pg.MakeStrNode(f.table)), quoteName(f.table)+"."+names[i]
		}
		if found, err := s.columnRef(&pg.ColumnRef{Fields: path, Location: nowhere}); err != nil || !found.Equal(f.value) {
			return
		}
	}
	list := strings.Join(names, ", ")
	if ref.Location != nowhere {
		if len(fields) > 0 {
			s.definition.edits[ref.Location] = edit{s.nameEnd(ref.Location, len(ref.Fields)), list}
		}
		return
	}
	// The grammar made the star up, for TABLE t or CREATE RECURSIVE VIEW.
	all, _ := s.tokensFrom(0)
	for _, token := range slices.Backward(all) {
		if token.Token == pg.Token_TABLE && token.Start < s.visible[0].at {
			s.definition.edits[token.Start] = edit{token.End, "SELECT " + list + " FROM"}
			return
		}
	}
}
