package pgcatalog

import (
	"cmp"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	declare("pg_describe_object", types.Text, func(d *Database, args []types.Value) (types.Value, error) {
		o, err := d.objectAt(args[0].Int, args[1].Int, args[2].Int)
		return strOrNull(o.description), err
	}, types.OID, types.OID, types.Int4)
	identify := function.DeclareSet("pg_identify_object", types.Record, function.Listed(identifyObject), types.OID, types.OID, types.Int4)
	identify.Volatility, identify.OnCoordinator = function.Stable, true
	for _, name := range []string{"type", "schema", "name", "identity"} {
		identify.Columns = append(identify.Columns, function.Column{Name: name, Type: types.Text})
	}
}

// object is what a row of pg_depend or pg_description is about. One that does not exist has only a kind.
type object struct {
	kind string
	// name is empty unless it tells the object from all others in its schema.
	schema, name string
	// identity has every name qualified, and description only those that are not visible.
	identity, description string
}

func identifyObject(env *function.Env, args []*vector.Vector, row int) ([]types.Value, error) {
	d, ok := env.Objects.(*Database)
	if !ok {
		return nil, sqlerr.Unsupported("calling pg_identify_object away from the catalog")
	}
	o, err := d.objectAt(args[0].Integer(row), args[1].Integer(row), args[2].Integer(row))
	quoted := func(name string) types.Value { return choose(name == "", types.Null, str(text.QuoteIdentifier(name))) }
	return []types.Value{str(o.kind), quoted(o.schema), quoted(o.name), strOrNull(o.identity)}, err
}

// objectAt takes the OID of a catalog, that of one of its rows, and a column's number or 0.
func (d *Database) objectAt(class, id, column int64) (o object, _ error) {
	b := builtins().byID[catalog.ID(class)]
	if b == nil {
		return o, sqlerr.New(sqlerr.InvalidParameterValue, "unrecognized object class: %d", class)
	}
	named := func(kind string, reg types.Kind) object {
		if !d.names(reg, uint32(id)) {
			return object{kind: kind}
		}
		name := d.Name(reg, uint32(id))
		return object{kind: kind, identity: name, description: kind + " " + name}
	}
	switch b.Name.Name {
	case "pg_class":
		return d.relationObject(id, column), nil
	case "pg_rewrite":
		return partOf(d.relationObject(id, 0), "rule", "_RETURN"), nil
	case "pg_constraint":
		if c := d.constraintOf(id); c != nil {
			return partOf(d.relationObject(int64(c.table.ID), 0), "table constraint", c.Name), nil
		}
		return object{kind: "constraint"}, nil
	case "pg_attrdef":
		o.kind = "default value"
		eachDefault(d, func(own int, relation *catalog.Header, number int, _ catalog.Column) {
			if int64(own) == id {
				whose := d.relationObject(int64(relation.ID), int64(number))
				o.identity, o.description = "for "+whose.identity, "default value for "+whose.description
			}
		})
	case "pg_type":
		o = named("type", types.KindRegType)
		if t, known := d.typeOf(id); known {
			o.schema, o.name = d.schemaOfType(t), typeName(t)
			if stored := d.ByID(catalog.ID(t.UserOID())); stored != nil {
				o.identity = qualified(stored.Describe().Name) + choose(t.Array, "[]", "")
			}
		}
	case "pg_namespace":
		o = named("schema", types.KindRegNamespace)
		o.name, _ = cutName(o.identity)
	case "pg_authid":
		o = named("role", types.KindRegRole)
		o.name, _ = cutName(o.identity)
	case "pg_proc":
		o = named("function", types.KindRegProcedure)
	default:
		return o, sqlerr.Unsupported("describing an object of %s", b.Name.Name)
	}
	return o, nil
}

func (d *Database) relationObject(id, column int64) object {
	relation := d.relationOf(id)
	if relation == nil || column < 0 || column > int64(len(relation.Describe().Columns)) {
		return object{kind: "relation"}
	}
	kinds := map[string]string{"v": "view", "m": "materialized view", "S": "sequence", "i": "index", "c": "composite type"}
	h, kind := relation.Describe(), cmp.Or(kinds[kindOf(relation)], "table")
	o := object{kind, h.Name.Schema, h.Name.Name, qualified(h.Name), kind + " " + d.Name(types.KindRegClass, uint32(id))}
	if column > 0 {
		name := h.Columns[column-1].Name
		o.kind, o.identity, o.description = kind+" column", o.identity+"."+text.QuoteIdentifier(name), "column "+name+" of "+o.description
	}
	return o
}

// partOf returns a rule or a constraint of a relation.
func partOf(whole object, kind, name string) object {
	if whole.identity == "" {
		return object{kind: kind}
	}
	return object{
		kind: kind, schema: choose(kind == "rule", "", whole.schema), identity: text.QuoteIdentifier(name) + " on " + whole.identity,
		description: strings.TrimPrefix(kind, "table ") + " " + name + " on " + whole.description,
	}
}
