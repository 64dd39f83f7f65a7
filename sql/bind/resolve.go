package bind

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

// resolution is what binding learns of the names in a tree, by the tree's own nodes.
// Its note methods do nothing if it is nil, as it is for SQL that is only run.
type resolution struct {
	// mentions are the relations in FROM, and sources all that has a name there.
	mentions map[*pg.RangeVar]*source
	sources  []*source
	// references has those that reach a relation's column, or its whole row.
	references map[*pg.ColumnRef]reference
	// stars has what each stands for, unless one of its columns has no name that would find it again.
	stars  map[*pg.ColumnRef][]*pg.Node
	labels map[*pg.ResTarget]string
	// naturals has the common columns of each NATURAL join.
	naturals map[*pg.JoinExpr][]string
	// literals has each string constant as it was typed, by location.
	literals map[int32]*expr.Expr
	// types has what each name of a user's type means, fields the pin of each selected field, and fieldStars the items that a (e).* stands for.
	types      map[*pg.TypeName]catalog.Relation
	fields     map[*pg.String]string
	fieldStars map[*pg.A_Indirection][]*pg.Node
	// casts has those that were written as calls.
	casts    map[*pg.Node]*pg.TypeCast
	routines map[*pg.FuncCall]*catalog.Routine

	// uses are the columns that it reads, and keys the tables whose primary keys a GROUP BY relies on.
	uses map[statement.Origin]bool
	keys map[catalog.ID]bool
	// objects are the types that it uses, and the relations that its literals name.
	objects map[catalog.ID]bool
}

// reference is a column of a source, or with no column, anything else of it.
type reference struct {
	source *source
	column catalog.ColumnID
	// qualifiable is set if the source's name finds that source from where the reference stands.
	qualifiable bool
}

// resolver returns a binder that notes what it resolves. Its plans are not run, so their needs do not count.
func (b *Binder) resolver() *Binder {
	r := newBinder(b.stmt, b.Context)
	r.resolution = &resolution{
		mentions: map[*pg.RangeVar]*source{}, references: map[*pg.ColumnRef]reference{}, stars: map[*pg.ColumnRef][]*pg.Node{},
		labels: map[*pg.ResTarget]string{}, naturals: map[*pg.JoinExpr][]string{}, literals: map[int32]*expr.Expr{},
		types: map[*pg.TypeName]catalog.Relation{}, casts: map[*pg.Node]*pg.TypeCast{}, fields: map[*pg.String]string{}, fieldStars: map[*pg.A_Indirection][]*pg.Node{},
		uses: map[statement.Origin]bool{}, keys: map[catalog.ID]bool{}, objects: map[catalog.ID]bool{},
	}
	return r
}

func (r *resolution) noteUse(origin statement.Origin, t types.Type) {
	if r == nil {
		return
	}
	r.uses[origin] = true
	if t.UserOID() != 0 {
		r.objects[catalog.ID(t.UserOID())] = true
	}
}

func (s *scope) noteReference(ref *pg.ColumnRef, src *source, column catalog.ColumnID) {
	if s.resolution != nil && src != nil && src.row != nil {
		found, _ := s.lookupSource([]string{src.name}, parse.Nowhere)
		s.resolution.references[ref] = reference{src, column, found == src}
	}
}

func (s *scope) noteStar(ref *pg.ColumnRef, fields []field) {
	if s.resolution == nil || len(fields) == 0 {
		return
	}
	list := make([]*pg.Node, len(fields))
	for i, f := range fields {
		path := []*pg.Node{pg.MakeStrNode(f.name)}
		if f.table != "" {
			path = slices.Insert(path, 0, pg.MakeStrNode(f.table))
		}
		list[i] = pg.MakeColumnRefNode(path, parse.Nowhere)
		if found, err := s.columnRef(list[i].GetColumnRef()); err != nil || !found.Equal(f.value) {
			return
		}
	}
	s.resolution.stars[ref] = list
}

// namedBy returns the type that a literal is of, or the relation that it names, or 0.
func namedBy(literal *expr.Expr) catalog.ID {
	if literal.Type == types.RegClass {
		return catalog.ID(literal.Value.Int)
	}
	return catalog.ID(literal.Type.UserOID())
}

// Query is a query as it is stored.
type Query struct {
	Text    string
	Columns []catalog.Column
	// Reads has all that it cannot be without.
	Reads     []catalog.ID
	Temporary bool

	resolved *resolution
}

// Uses reports whether the query reads a column of a relation.
func (q *Query) Uses(relation catalog.ID, column catalog.ColumnID) bool {
	return q.resolved.uses[statement.Origin{Relation: relation, Column: column}]
}

// UsesPrimaryKey reports whether the query is valid only because a table has one.
func (q *Query) UsesPrimaryKey(table catalog.ID) bool { return q.resolved.keys[table] }

// ResolveQuery binds the query of a new view, and pins its names.
func (b *Binder) ResolveQuery(syntax *pg.Node) (*Query, error) {
	return b.resolver().resolveQuery(proto.CloneOf(syntax))
}

// ResolveView binds a stored view again, and pins any names that its text has. It asks for no permission.
func (b *Binder) ResolveView(view *catalog.View) (*Query, error) {
	parsed, err := parse.Split(view.Query)
	if err != nil {
		return nil, sqlerr.Unlocated(err)
	}
	query, err := b.storedResolver().resolveQuery(parsed[0].Tree)
	return query, sqlerr.Unlocated(err)
}

func (b *Binder) storedResolver() *Binder {
	r := b.resolver()
	r.Actor, r.user, r.stored = access.System, access.System, &storedSQL{}
	return r
}

func (b *Binder) resolveQuery(tree *pg.Node) (*Query, error) {
	rel, err := b.newScope(nil).query(tree.GetSelectStmt())
	if err != nil {
		return nil, err
	}
	query := &Query{resolved: b.resolution}
	if query.Columns, err = b.storedColumns(rel); err != nil {
		return nil, err
	}
	b.pinRelations(tree)
	b.pinObjects(tree)
	for _, src := range b.resolution.mentions {
		b.resolution.objects[src.stored.Describe().ID] = true
	}
	query.Reads = slices.Sorted(maps.Keys(b.resolution.objects))
	query.Temporary = slices.ContainsFunc(query.Reads, func(id catalog.ID) bool {
		read := b.Catalog.ByID(id)
		return read != nil && read.Describe().Name.Schema == catalog.TempSchema
	})
	query.Text, err = parse.Deparse(tree)
	return query, err
}

// storedColumns returns the columns of a relation that is made from a query.
func (b *Binder) storedColumns(rel *relation) ([]catalog.Column, error) {
	columns := make([]catalog.Column, len(rel.names))
	for i, column := range rel.columns {
		columns[i] = catalog.Column{Name: rel.names[i], Type: column.Type, Domain: b.domains[column.ID]}
		if d := b.collationOf(column.Ref()); d.rival != "" {
			return nil, sqlerr.New(sqlerr.IndeterminateCollation, `no collation was derived for column "%s"`, rel.names[i])
		} else if column.Type.Kind != types.KindName || d.name != "C" {
			columns[i].Collation = b.unlessDefault(d.name)
		}
	}
	return columns, nil
}

// pinRelations pins the relations in FROM, and spells out what depends on which columns they have: stars and NATURAL.
func (b *Binder) pinRelations(tree *pg.Node) {
	r := b.resolution
	r.separateNamesakes(tree)
	parse.Walk(tree, func(node, _ *pg.Node) { r.expandStars(node) })
	for join, names := range r.naturals {
		join.IsNatural = false
		for _, name := range names {
			join.UsingClause = append(join.UsingClause, pg.MakeStrNode(name))
		}
		if len(names) == 0 {
			join.Quals = &pg.Node{Node: &pg.Node_AConst{AConst: &pg.A_Const{Val: &pg.A_Const_Boolval{Boolval: &pg.Boolean{Boolval: true}}}}}
		}
	}
	for ref, to := range r.references {
		requalify(ref, to)
	}
	for rv, src := range r.mentions {
		header := src.stored.Describe()
		switch virtual, computed := src.stored.(*catalog.Virtual); {
		case computed && rv.Alias == nil && src.name != rv.Relname:
			rv.Schemaname, rv.Alias = storedSchemaOf(virtual), &pg.Alias{Aliasname: src.name}
		case computed: // its name is for ever
			rv.Schemaname = storedSchemaOf(virtual)
		case relationPinOf(rv) == nil:
			relationPin{id: header.ID, columns: header.Columns, name: src.name, alias: rv.Alias}.writeTo(rv)
		}
	}
}

// separateNamesakes renames the sources that only a schema tells from another, since a pin has none.
func (r *resolution) separateNamesakes(tree *pg.Node) {
	parse.Walk(tree, func(node, _ *pg.Node) {
		src := r.mentions[node.GetRangeVar()]
		if src == nil || src.schema == "" {
			return
		}
		needed := slices.ContainsFunc(r.sources, func(other *source) bool {
			return other.name == src.name && other.schema != "" && other.schema != src.schema
		})
		for ref, to := range r.references {
			needed = needed || to.source == src && len(ref.Fields) > 2 && !to.qualifiable
		}
		for name, n := src.name, 1; needed; n++ {
			candidate := strings.ToValidUTF8(name[:min(len(name), MaxNameBytes-8)], "") + "_" + strconv.Itoa(n)
			needed = r.isSourceName(candidate)
			if !needed {
				src.name = candidate
			}
		}
	})
}

func (r *resolution) isSourceName(name string) bool {
	return slices.ContainsFunc(r.sources, func(src *source) bool { return src.name == name })
}

// requalify gives a reference the name that its source has now, if it is qualified by that or stands for the source's row.
func requalify(ref *pg.ColumnRef, to reference) {
	switch last := ref.Fields[len(ref.Fields)-1]; {
	case len(ref.Fields) > 2, len(ref.Fields) == 2 && to.source.knownAs == parse.LastWord(ref.Fields[:1]):
		ref.Fields = []*pg.Node{pg.MakeStrNode(to.source.name), last}
	case len(ref.Fields) == 1 && to.column == 0 && to.source.knownAs == parse.LastWord(ref.Fields):
		ref.Fields = []*pg.Node{pg.MakeStrNode(to.source.name)}
	}
}

// expandStars replaces the stars of a select list, a ROW or a list of VALUES. The grammar does not wrap the operands of a set operation in nodes.
func (r *resolution) expandStars(node *pg.Node) {
	expanded := func(list []*pg.Node) (all []*pg.Node) {
		for _, item := range list {
			value := cmp.Or(item.GetResTarget().GetVal(), item)
			columns, fields := r.stars[value.GetColumnRef()], r.fieldStars[value.GetAIndirection()]
			if columns == nil && fields == nil {
				all = append(all, item)
			}
			for _, field := range fields {
				if item.GetResTarget() == nil {
					field = field.GetResTarget().Val
				}
				all = append(all, field)
			}
			for _, column := range columns {
				if item.GetResTarget() != nil {
					column = pg.MakeResTargetNodeWithVal(column, parse.Nowhere)
				}
				all = append(all, column)
			}
		}
		return all
	}
	switch n := node.Node.(type) {
	case *pg.Node_RowExpr:
		n.RowExpr.Args = expanded(n.RowExpr.Args)
	case *pg.Node_List:
		n.List.Items = expanded(n.List.Items)
	case *pg.Node_SelectStmt:
		for operands := []*pg.SelectStmt{n.SelectStmt}; len(operands) > 0; operands = operands[1:] {
			if operand := operands[0]; operand != nil {
				operand.TargetList, operands = expanded(operand.TargetList), append(operands, operand.Larg, operand.Rarg)
			}
		}
	}
}

// pinObjects pins types, fields and the literals that name objects, and writes dates and times in ISO form, which every setting reads alike.
func (b *Binder) pinObjects(tree *pg.Node) {
	r, plain := b.resolution, function.NewEnv(b.Env.Context)
	r.pinRoutines(tree)
	for call, cast := range r.casts {
		call.Node = &pg.Node_TypeCast{TypeCast: cast}
	}
	for name, pin := range r.fields {
		name.Sval = pin
	}
	for name, relation := range r.types {
		header, prefix := relation.Describe(), ""
		if last := parse.LastWord(name.Names); last != header.Name.Name && strings.HasPrefix(last, "_") {
			prefix = "_"
		}
		name.Names, r.objects[header.ID] = pinPath(prefix+strconv.Itoa(int(header.ID))), true
	}
	parse.Walk(tree, func(node, _ *pg.Node) {
		constant := node.GetAConst()
		literal := r.literals[constant.GetLocation()]
		switch {
		case constant.GetSval() == nil || literal == nil:
		case namedBy(literal) != 0 && b.Catalog.ByID(namedBy(literal)) != nil:
			node.Node, r.objects[namedBy(literal)] = literalPin(literal).Node, true
		case literal.Type.Element().Category() == types.CategoryDatetime,
			literal.Type.Element().Category() == types.CategoryRange && literal.Type.Subtype().Category() == types.CategoryDatetime:
			constant.GetSval().Sval = codec.FormatValue(plain, literal.Type, literal.Value)
		}
	})
	b.keepLabels()
}

// keepLabels writes out each label that a select list would no longer get by itself.
func (b *Binder) keepLabels() {
	for target, label := range b.resolution.labels {
		if target.Name == "" && (b.label(target.Val) != label || target.Val.GetSubLink() != nil) {
			target.Name = label
		}
	}
}
