package pgcatalog

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/value/types"
)

// userTypes returns those of a class.
func (d *Database) userTypes(class types.Class) []*catalog.Type {
	all := mapped(d.directory().types, func(id catalog.ID) *catalog.Type { return d.ByID(id).(*catalog.Type) })
	return slices.DeleteFunc(all, func(t *catalog.Type) bool { return t.Class != class })
}

// definitionOfType returns the user's type, or the relation, that a type is or is an array of. For a built-in type it is nil.
func (d *Database) definitionOfType(t types.Type) catalog.Relation {
	if t.UserOID() == 0 {
		return nil
	}
	return d.ByID(catalog.ID(t.UserOID()))
}

// typeOf returns the type that has an OID, unless it is one without values.
func (d *Database) typeOf(id int64) (types.Type, bool) {
	if at := slices.IndexFunc(allTypes(), func(t types.Type) bool { return int64(t.OID()) == id }); at >= 0 {
		return allTypes()[at], true
	}
	t, found := catalog.TypeOf(d.ByID(catalog.ID(id &^ types.ArrayBit)))
	if id&types.ArrayBit != 0 {
		return types.ArrayOf(t), found && !t.Array
	}
	return t, found
}

// isArray reports whether t is an array by its own name, and not a domain over one.
func isArray(t types.Type) bool { return t.Array && !t.IsDomain() }

// isTypeVisible reports whether a type's name finds it without a schema.
func (d *Database) isTypeVisible(t types.Type) bool {
	defined := d.definitionOfType(t)
	if defined == nil {
		return true
	}
	h := defined.Describe()
	_, shadowed := types.ByName(h.Name.Name)
	found := d.search(h.Name.Name, catalog.HasType)
	return !shadowed && found != nil && found.Describe().ID == h.ID
}

// formatType is Type.Format, with a user's type named as the search path would find it.
func (d *Database) formatType(t types.Type) string {
	if defined := d.definitionOfType(t); defined != nil {
		name := defined.Describe().Name
		return choose(d.isTypeVisible(t), text.QuoteIdentifier(name.Name), qualified(name)) + choose(isArray(t), "[]", "")
	}
	return t.Format()
}

func (d *Database) schemaOfType(t types.Type) string {
	if defined := d.definitionOfType(t); defined != nil {
		return defined.Describe().Name.Schema
	}
	return catalogSchema
}

// listUserTypes lists the types that users have made, the row types of their relations, and the arrays of both.
func listUserTypes(d *Database, add func(row)) {
	list := func(defined catalog.Relation) {
		t, _ := catalog.TypeOf(defined)
		owner, schema := num(d.rightsOn(defined).Owner), num(d.schemas().ids[defined.Describe().Name.Schema])
		r := typeRow(t)
		r["typowner"], r["typnamespace"], r["typispreferred"] = owner, schema, no
		if user, isType := defined.(*catalog.Type); isType {
			r["typacl"] = d.aclOf(d.rightsOn(user).Grants)
		}
		if t.IsDomain() {
			d.describeDomain(defined.(*catalog.Type), r)
		} else if t.IsComposite() {
			r["typrelid"] = r["oid"]
		}
		add(r)
		if !t.Array {
			array := typeRow(types.ArrayOf(t))
			array["typowner"], array["typnamespace"], array["typcollation"] = owner, schema, r["typcollation"]
			add(array)
		}
	}
	for _, id := range d.directory().types {
		list(d.ByID(id))
	}
	for _, e := range d.entries() {
		if relation := d.ByID(e.id); catalog.HasType(relation) && !catalog.IsType(relation) {
			list(relation)
		}
	}
}

func (d *Database) describeDomain(domain *catalog.Type, r row) {
	base := *domain.Base()
	r["typbasetype"], r["typtypmod"], r["typndims"] = typeID(base.Declared()), num(base.Declared().TypMod()), types.BoolValue(isArray(base.Declared()))
	r["typnotnull"], r["typcollation"] = types.BoolValue(domain.NotNull() >= 0), num(cmp.Or(collationID(base.Collation), formOf(base.Type).collation))
	r["typinput"], r["typreceive"] = ioRoutine("domain_in"), ioRoutine("domain_recv")
	r["typdefault"] = strOrNull(d.defaultOf(domain, base))
	r["typdefaultbin"] = r["typdefault"]
}

// domainConstraint is a domain's constraint under an OID, which holds for one snapshot.
type domainConstraint struct {
	catalog.Constraint
	id     catalog.ID
	domain *catalog.Type
}

// firstDomainConstraintID leaves room for the constraints of tables.
const firstDomainConstraintID = firstConstraintID + firstConstraintID/2

func (d *Database) domainConstraints() (all []domainConstraint) {
	for _, domain := range d.userTypes(types.ClassDomain) {
		for _, c := range domain.Constraints {
			all = append(all, domainConstraint{c, firstDomainConstraintID + catalog.ID(len(all)), domain})
		}
	}
	return all
}

// domainConstraintOf returns nil if no domain's constraint has the OID.
func (d *Database) domainConstraintOf(id int64) *domainConstraint {
	if id < firstDomainConstraintID {
		return nil
	} else if all := d.domainConstraints(); id-firstDomainConstraintID < int64(len(all)) {
		return &all[id-firstDomainConstraintID]
	}
	return nil
}

// valueMarker stands for VALUE while a check is spelled, since the parser would print that in quotes or in lower case.
var valueMarker = "v" + strings.ToLower(rand.Text())

func (d *Database) domainCondition(c *domainConstraint) string {
	marked := &catalog.Header{Columns: []catalog.Column{{ID: c.domain.Base().ID, Name: valueMarker}}}
	return "(" + strings.ReplaceAll(d.SpellExpression(marked, c.Condition, c.Columns), valueMarker, "VALUE") + ")"
}

func (d *Database) domainConstraintDefinition(id int64) types.Value {
	switch c := d.domainConstraintOf(id); {
	case c == nil:
		return types.Null
	case c.Kind == catalog.NotNull:
		return str("NOT NULL")
	default:
		return str("CHECK (" + d.domainCondition(c) + ")" + choose(c.Unverified, " NOT VALID", ""))
	}
}

func listDomainConstraints(d *Database, add func(row)) {
	for _, c := range d.domainConstraints() {
		r := row{
			"oid": num(c.id), "conname": str(c.Name), "connamespace": num(d.schemas().ids[c.domain.Name.Schema]), "contype": str(c.Kind[:1]), "contypid": num(c.domain.ID),
			"convalidated": types.BoolValue(!c.Unverified), "conislocal": yes, "confupdtype": str(" "), "confdeltype": str(" "), "confmatchtype": str(" "),
		}
		if c.Kind == catalog.Check {
			r["conbin"] = str(d.domainCondition(&c))
		}
		add(r)
	}
}
