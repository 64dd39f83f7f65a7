package pgcatalog

import (
	"fmt"
	"maps"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
)

// These are information_schema's relations about domains and composite types.
func init() {
	listers["information_schema.domains"] = eachType(types.ClassDomain, func(d *Database, domain *catalog.Type, add func(row)) {
		base := *domain.Base()
		r := d.about("domain", domain, d.standardType("udt", base.Declared(), base.Collation))
		r["domain_default"], r["dtd_identifier"] = strOrNull(d.defaultOf(domain, base)), str("1")
		add(r)
	})
	listers["information_schema.domain_udt_usage"] = eachType(types.ClassDomain, func(d *Database, domain *catalog.Type, add func(row)) {
		if d.Actor.Inherits(d.rightsOnType(domain.Base().Declared()).Owner) {
			add(d.about("domain", domain, d.aboutType("udt", domain.Base().Declared(), row{})))
		}
	})
	listers["information_schema.domain_constraints"] = func(d *Database, add func(row)) {
		for _, c := range d.domainConstraints() {
			if d.concerns(c.domain) {
				add(d.about("domain", c.domain, d.aboutDomainConstraint(c, row{"is_deferrable": yesOrNo(false), "initially_deferred": yesOrNo(false)})))
			}
		}
	}
	listers["information_schema.column_domain_usage"] = func(d *Database, add func(row)) {
		eachColumn(d, func(relation catalog.Relation, _ int, c catalog.Column) {
			if t := c.Declared(); t.IsDomain() && isStandard(relation) && d.Actor.Inherits(d.rightsOnType(t).Owner) {
				add(d.about("table", relation, d.aboutType("domain", t, row{"column_name": str(c.Name)})))
			}
		})
	}
	listers["information_schema.user_defined_types"] = eachType(types.ClassComposite, func(d *Database, t *catalog.Type, add func(row)) {
		add(d.about("user_defined_type", t, row{"user_defined_type_category": str("STRUCTURED"), "is_instantiable": yesOrNo(true)}))
	})
	listers["information_schema.attributes"] = eachType(types.ClassComposite, func(d *Database, t *catalog.Type, add func(row)) {
		for i, c := range t.Columns {
			r := d.about("udt", t, d.standardType("attribute_udt", c.Declared(), c.Collation))
			r["attribute_name"], r["ordinal_position"], r["dtd_identifier"] = str(c.Name), num(i+1), str(fmt.Sprint(i+1))
			r["is_nullable"], r["is_derived_reference_attribute"] = yesOrNo(!d.forbidsNull(c)), yesOrNo(false)
			add(r)
		}
	})
}

// eachType lists what is said of the types of a class that the user has a privilege on.
func eachType(class types.Class, list func(*Database, *catalog.Type, func(row))) lister {
	return func(d *Database, add func(row)) {
		for _, t := range d.userTypes(class) {
			if d.concerns(t) {
				list(d, t, add)
			}
		}
	}
}

// aboutType is about for a type.
func (d *Database) aboutType(prefix string, t types.Type, r row) row {
	r[prefix+"_catalog"], r[prefix+"_schema"], r[prefix+"_name"] = str(d.Database), str(d.schemaOfType(t)), str(typeName(t))
	return r
}

// standardType returns the columns that describe a type. The names of those that name it start with prefix.
func (d *Database) standardType(prefix string, t types.Type, collation string) row {
	r := d.aboutType(prefix, t, row{"data_type": str(choose(isArray(t), "ARRAY", choose(t.UserOID() == 0, formatBareType(t), "USER-DEFINED")))})
	if !t.Array {
		maps.Copy(r, limitsOf(t))
	}
	if collation != "" {
		r["collation_catalog"], r["collation_schema"], r["collation_name"] = str(d.Database), str(catalogSchema), str(collation)
	}
	return r
}

// standardColumnType is standardType for a column, which shows a domain beside the type beneath it.
func (d *Database) standardColumnType(c catalog.Column) row {
	if t := c.Declared(); t.IsDomain() {
		return d.aboutType("domain", t, d.standardType("udt", t.Domain.Base, c.Collation))
	}
	return d.standardType("udt", c.Declared(), c.Collation)
}

// forbidsNull reports whether a column, or the domain that it has, is NOT NULL.
func (d *Database) forbidsNull(c catalog.Column) bool {
	domain, isType := d.definitionOfType(c.Declared()).(*catalog.Type)
	return c.NotNull || isType && c.Declared().IsDomain() && domain.NotNull() >= 0
}

func (d *Database) aboutDomainConstraint(c domainConstraint, r row) row {
	r["constraint_catalog"], r["constraint_schema"], r["constraint_name"] = str(d.Database), str(c.domain.Name.Schema), str(c.Name)
	return r
}

func listDomainChecks(d *Database, add func(row)) {
	for _, c := range d.domainConstraints() {
		clause := "VALUE IS NOT NULL"
		if c.Kind == catalog.Check {
			clause = d.domainCondition(&c)
		}
		if d.Actor.Inherits(d.rightsOn(c.domain).Owner) {
			add(d.aboutDomainConstraint(c, row{"check_clause": str(clause)}))
		}
	}
}
