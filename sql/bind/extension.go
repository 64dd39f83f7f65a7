package bind

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/extension"
	"github.com/shoaldb/shoal/sql/value/types"
)

// makerPin and an id stand in stored SQL for the schema of a function or view that comes with that object: an extension, or a range type.
const makerPin = pinSchema + "_of_"

func makerPath(maker catalog.ID, name string) []*pg.Node {
	return []*pg.Node{pg.MakeStrNode(makerPin + strconv.Itoa(int(maker))), pg.MakeStrNode(name)}
}

// storedSchemaOf returns what stored SQL has for the schema of a computed relation.
func storedSchemaOf(relation *catalog.Virtual) string {
	if relation.Extension != 0 {
		return makerPin + strconv.Itoa(int(relation.Extension))
	}
	return relation.Name.Schema
}

// FindExtension returns nil unless the database has one by the name, in whatever schema.
func (b *Binder) FindExtension(name string) *catalog.Extension {
	if b.Extensions == nil {
		return nil
	}
	for _, e := range b.Extensions() {
		if e.Name.Name == name {
			return e
		}
	}
	return nil
}

// visibleExtension looks in one schema, or for none, along the search path.
func (b *Binder) visibleExtension(schema, name string) *catalog.Extension {
	if e := b.FindExtension(name); e != nil && (e.Name.Schema == schema || schema == "" && slices.Contains(b.Schemas(), e.Name.Schema)) {
		return e
	}
	return nil
}

// unpinned returns the name that a function with a makerPin has today, and any other as it is.
func unpinned(in catalog.Catalog, name catalog.Name) catalog.Name {
	if id, pinned := strings.CutPrefix(name.Schema, makerPin); pinned && in != nil {
		switch maker := in.ByID(pinnedID(id)).(type) {
		case *catalog.Extension:
			name.Schema = maker.Name.Schema
		case *catalog.Type:
			name = maker.Name
		}
	}
	return name
}

// cutSchema reverses builtinName.
func cutSchema(name string) (schema, bare string) {
	at := strings.LastIndexByte(name, '.')
	return name[:max(at, 0)], name[at+1:]
}

// extensionCandidates returns the functions or operators of extensions that a name, as builtinName gives it, can mean.
func (b *Binder) extensionCandidates(name string, args []*expr.Expr) (list []candidate) {
	schema, name := cutSchema(name)
	add := func(f function.Declared) {
		if sig := f.Declaration(); sig.Extension != "" && len(sig.Args) == len(args) && b.extensionOf(schema, sig) != nil {
			list = append(list, candidate{Declared: f, params: sig.Args})
		}
	}
	for _, f := range function.Scalars.Named(name) {
		add(f)
	}
	for _, f := range function.Sets.Named(name) {
		add(f)
	}
	return list
}

// extensionOf returns the extension of a function, if that can be seen. An operator's can from anywhere, since a dump does not qualify operators.
func (b *Binder) extensionOf(schema string, sig *function.Signature) *catalog.Extension {
	if first := sig.Name[0]; first < 'a' || first > 'z' || sig.Extension == extension.CIText {
		return b.FindExtension(sig.Extension)
	}
	return b.visibleExtension(schema, sig.Extension)
}

// useExtension checks that the function of a call may be named, and makes stored SQL depend on its extension.
// path, unless nil, is the name that was written, which it pins.
func (b *Binder) useExtension(sig *function.Signature, name string, path *[]*pg.Node) error {
	if sig.Extension == "" || sig.Extension == extension.CIText { // its type has done both
		return nil
	}
	schema, bare := cutSchema(name)
	e := b.extensionOf(schema, sig)
	if b.resolution != nil {
		b.resolution.objects[e.ID] = true
		if path != nil {
			*path = makerPath(e.ID, bare)
		}
	}
	if b.stored != nil {
		return nil
	}
	return b.CheckUsage(catalog.Name{Schema: schema, Name: bare}, e)
}

// extensionLacks reports whether a name is that of a function or an operator that an extension would have in PostgreSQL.
func (b *Binder) extensionLacks(name string) bool {
	schema, name := cutSchema(name)
	return slices.ContainsFunc(extension.All, func(e extension.Extension) bool { return e.Lacks(name) && b.visibleExtension(schema, e.Name) != nil })
}

// operatorName is builtinName for an operator, which may also be in the schema of an extension that has some.
func (b *Binder) operatorName(path []*pg.Node, at int32) (string, error) {
	name, err := b.builtinName(path, at)
	if schema, bare := cutSchema(name); schema != "" && (b.visibleExtension(schema, extension.CIText) != nil || b.visibleExtension(schema, "pg_trgm") != nil) {
		return bare, nil
	}
	return name, err
}

// caselessOperator returns the operator that one of matching means for a subject.
func caselessOperator(name string, subject *expr.Expr) string {
	if subject.Type.Is(types.KindCIText) && slices.Contains([]string{"~", "!~", "~~", "!~~"}, name) {
		return name + "*"
	}
	return name
}

// caselessCall returns the function that takes the place of one of text, if both the subject and what is sought are citext.
func caselessCall(name string, args []*expr.Expr) string {
	_, bare := cutSchema(name)
	caseless := extension.Caseless + bare
	if len(args) < 2 || !args[0].Type.Is(types.KindCIText) || !args[1].Type.Is(types.KindCIText) && args[1].Type != types.Unknown {
		return name
	}
	fits := func(sig *function.Signature) bool {
		return len(sig.Args) == len(args) && candidate{Declared: sig, params: sig.Args}.accepts(baseTypes(args))
	}
	if slices.ContainsFunc(function.Scalars.Named(caseless), func(f *function.Scalar) bool { return fits(&f.Signature) }) ||
		slices.ContainsFunc(function.Sets.Named(caseless), func(f *function.Set) bool { return fits(&f.Signature) }) {
		return caseless
	}
	return name
}

// caselessCandidates keeps min and max of citext from being those of text, the type that resolution prefers.
func caselessCandidates(list []candidate, args []*expr.Expr) []candidate {
	return slices.DeleteFunc(list, func(c candidate) bool {
		f, isAggregate := c.Declared.(*function.Aggregate)
		return isAggregate && f.Yield == function.YieldsArgument && c.params[0] == types.Text && args[0].Type.Is(types.KindCIText)
	})
}
