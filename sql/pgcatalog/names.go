package pgcatalog

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/collation"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Name returns the text of a regclass or one of its kin: the object's name, or its number if there is none.
func (d *Database) Name(kind types.Kind, oid uint32) string {
	id := int64(oid)
	switch kind {
	case types.KindRegClass:
		if relation := d.relationOf(id); relation != nil {
			h := relation.Describe()
			return choose(d.isVisible(h), "", text.QuoteIdentifier(h.Name.Schema)+".") + text.QuoteIdentifier(h.Name.Name)
		}
	case types.KindRegType:
		if name, ok := d.bareTypeName(id); ok {
			return name
		}
	case types.KindRegNamespace:
		if schema, ok := d.schemaOf(id); ok {
			return text.QuoteIdentifier(schema.Name)
		}
	case types.KindRegRole:
		if role := d.Actor.Role(catalog.ID(oid)); role != nil {
			return text.QuoteIdentifier(role.Name)
		}
	case types.KindRegConfig, types.KindRegDictionary:
		if name, known := textSearchObjects(kind)[oid]; known {
			return name
		}
	case types.KindRegCollation:
		for _, name := range d.directory().collations {
			if collationID(name) == int(oid) {
				return text.QuoteIdentifier(name)
			}
		}
	default:
		if r := routineOf(id); r != nil {
			return r.nameAs(kind)
		} else if stored := d.storedRoutine(id); stored != nil {
			return d.routineName(stored, kind)
		}
	}
	return strconv.FormatInt(id, 10)
}

func (d *Database) bareTypeName(id int64) (string, bool) {
	for _, t := range valueless {
		if int64(t.id) == id {
			return t.name, true
		}
	}
	t, known := d.typeOf(id)
	return choose(t.UserOID() == 0, formatBareType(t), d.formatType(t)), known
}

func (d *Database) findType(written string) (uint32, error) {
	bare := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(written)), catalogSchema+".")
	for _, t := range valueless {
		if t.name == bare {
			return t.id, nil
		}
	}
	// SQL's own reader refuses the pseudo-types, since no column can have one.
	if at := slices.IndexFunc(allTypes(), func(t types.Type) bool { return t.Kind >= types.KindAny && formatBareType(t) == bare }); at >= 0 {
		return allTypes()[at].OID(), nil
	}
	t, err := d.ParseType(written)
	return t.OID(), err
}

func (r *routine) nameAs(kind types.Kind) string {
	if kind == types.KindRegProcedure || kind == types.KindRegOperator {
		return r.Name + "(" + strings.Join(mapped(r.Args, formatBareType), ",") + ")"
	}
	return choose(len(routines().byName[r.Name]) > 1, catalogSchema+".", "") + r.Name
}

// Find returns the OID of the object that a regclass or one of its kin names.
func (d *Database) Find(kind types.Kind, written string) (uint32, error) {
	switch kind {
	case types.KindRegType:
		return d.findType(written)
	case types.KindRegProc, types.KindRegProcedure, types.KindRegOper, types.KindRegOperator:
		return d.findRoutine(kind, written)
	}
	path, err := splitName(written)
	if err != nil {
		return 0, err
	}
	name := path[len(path)-1]
	switch {
	case kind == types.KindRegClass:
		relation, err := d.findRelation(path)
		if err != nil {
			return 0, err
		}
		return uint32(relation.Describe().ID), nil
	case kind == types.KindRegConfig, kind == types.KindRegDictionary:
		return findTextSearchObject(kind, name)
	case kind == types.KindRegCollation:
		return uint32(collationID(name)), choose(name == "default", nil, collation.Check(name))
	case len(path) > 1:
		return 0, errNameSyntax
	case kind == types.KindRegRole:
		id, err := d.findRole(name)
		return uint32(id), err
	}
	return uint32(d.schemas().ids[name]), d.checkSchema(name)
}

func (d *Database) checkSchema(name string) error {
	if !d.HasSchema(name) {
		return sqlerr.New(sqlerr.InvalidSchemaName, `schema "%s" does not exist`, name)
	}
	return nil
}

func (d *Database) findRelation(path []string) (relation catalog.Relation, _ error) {
	written := strings.Join(path, ".")
	switch {
	case len(path) > 3:
		return nil, sqlerr.New(sqlerr.SyntaxError, "improper relation name (too many dotted names): %s", written)
	case len(path) == 3 && path[0] != d.Database:
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, `cross-database references are not implemented: "%s"`, written)
	case len(path) == 1:
		relation = d.search(path[0], catalog.IsRelation)
	default:
		name := catalog.Name{Schema: path[len(path)-2], Name: path[len(path)-1]}
		if err := d.checkSchema(name.Schema); err != nil {
			return nil, err
		}
		relation = d.Relation(name)
	}
	if relation == nil || !catalog.IsRelation(relation) {
		return nil, sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, written)
	}
	return relation, nil
}

func (d *Database) findRoutine(kind types.Kind, written string) (uint32, error) {
	name, args, typed := strings.Cut(strings.TrimSuffix(strings.TrimSpace(written), ")"), "(")
	if typed != (kind == types.KindRegProcedure || kind == types.KindRegOperator) {
		return 0, sqlerr.New(sqlerr.InvalidTextRepresentation, "%s left parenthesis", choose(typed, "unexpected", "expected a"))
	}
	const maxArguments = 100
	var inputs []uint32
	for arg := range strings.FieldsFuncSeq(args, func(c rune) bool { return c == ',' }) {
		if len(inputs) == maxArguments {
			return 0, sqlerr.New(sqlerr.TooManyArguments, "too many arguments")
		}
		oid, err := d.findType(arg)
		if err != nil {
			return 0, err
		}
		inputs = append(inputs, oid)
	}
	var found []uint32
	for _, r := range routines().byName[strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), catalogSchema+".")] {
		if !typed || slices.Equal(mapped(r.Args, types.Type.OID), inputs) {
			found = append(found, r.id)
		}
	}
	if !typed || found == nil {
		found = append(found, d.findStoredRoutines(name, typed, inputs)...)
	}
	switch len(found) {
	case 0:
		return 0, sqlerr.New(sqlerr.UndefinedFunction, `function "%s" does not exist`, written)
	case 1:
		return found[0], nil
	}
	return 0, sqlerr.New(sqlerr.AmbiguousFunction, `more than one function named "%s"`, written)
}

var errNameSyntax = sqlerr.New(sqlerr.InvalidName, "invalid name syntax")

// maxNameParts is far more than any name has. Up to it, the caller's error says what kind of name is wrong.
const maxNameParts = 100

// splitName reads names with dots between them. Those without quotes are folded to lower case.
func splitName(written string) (path []string, _ error) {
	for rest, more := written, true; more; {
		var name string
		name, rest = cutName(strings.TrimSpace(rest))
		if name == "" {
			return nil, errNameSyntax
		}
		path = append(path, name)
		if len(path) > maxNameParts {
			return nil, sqlerr.New(sqlerr.SyntaxError, "improper qualified name (too many dotted names)")
		}
		rest, more = strings.CutPrefix(strings.TrimSpace(rest), ".")
		if !more && rest != "" {
			return nil, errNameSyntax
		}
	}
	return path, nil
}

// cutName returns an empty name if s does not start with one.
func cutName(s string) (name, rest string) {
	if !strings.HasPrefix(s, `"`) {
		end := strings.IndexAny(s, ". \t\n")
		if end < 0 {
			end = len(s)
		}
		return strings.Map(func(c rune) rune { return choose('A' <= c && c <= 'Z', c+'a'-'A', c) }, s[:end]), s[end:]
	}
	for rest = s; strings.HasPrefix(rest, `"`); {
		_, after, closed := strings.Cut(rest[1:], `"`)
		if !closed {
			return "", ""
		}
		rest = after
	}
	return strings.ReplaceAll(s[1:len(s)-len(rest)-1], `""`, `"`), rest
}

// names reports whether an object of the kind has the OID.
func (d *Database) names(kind types.Kind, oid uint32) bool {
	return d.Name(kind, oid) != strconv.FormatUint(uint64(oid), 10)
}
