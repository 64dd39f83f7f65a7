package bind

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

// fieldPin returns the name by which stored SQL selects a composite's field.
func fieldPin(t types.Type, place int) string {
	return fmt.Sprintf("%s.%d.%d", pinSchema, t.Defined.OID, t.Defined.Attributes[place].ID)
}

// fieldName reverses fieldPin. Any other name stays as it is.
func fieldName(in catalog.Catalog, pin string) string {
	parts := strings.Split(pin, ".")
	if len(parts) != 3 || parts[0] != pinSchema || in.ByID(pinnedID(parts[1])) == nil {
		return pin
	}
	header := in.ByID(pinnedID(parts[1])).Describe()
	if place := header.Position(catalog.ColumnID(pinnedID(parts[2]))); place >= 0 {
		return header.Columns[place].Name
	}
	return pin
}

// noteField says that the SQL cannot do without an attribute of a composite.
func (r *resolution) noteField(t types.Type, place int) {
	if r != nil && t.Defined.OID != 0 {
		id := catalog.ID(t.Defined.OID)
		r.uses[statement.Origin{Relation: id, Column: catalog.ColumnID(t.Defined.Attributes[place].ID)}], r.objects[id] = true, true
	}
}

// noteSelection says that a name selects from a composite, and so is to be pinned.
func (r *resolution) noteSelection(name *pg.String, t types.Type, field string) {
	if r != nil && t.Defined.OID != 0 && t.Defined.Attribute(field) >= 0 {
		r.fields[name] = fieldPin(t, t.Defined.Attribute(field))
	}
}

// noteFieldStar says that (e).* stands for the attributes that a composite has now.
func (r *resolution) noteFieldStar(n *pg.A_Indirection, t types.Type) {
	for i := 0; r != nil && t.Defined.OID != 0 && i < len(t.Defined.Attributes); i++ {
		path := append(slices.Clone(n.Indirection[:len(n.Indirection)-1]), pg.MakeStrNode(fieldPin(t, i)))
		value := &pg.Node{Node: &pg.Node_AIndirection{AIndirection: &pg.A_Indirection{Arg: n.Arg, Indirection: path}}}
		r.fieldStars[n] = append(r.fieldStars[n][:i], pg.MakeResTargetNodeWithNameAndVal(t.Defined.Attributes[i].Name, value, parse.Nowhere))
	}
}

// UsesField reports whether a stored expression cannot do without an attribute of a composite. A target of nil takes any type.
func (b *Binder) UsesField(table *catalog.Header, stored Expression, target *catalog.Column, field statement.Origin) (bool, error) {
	r := b.storedResolver()
	e, err := r.storedExpression(table, r.newColumns(table.Columns), stored.Text, stored.Reads)
	if err == nil && target != nil {
		_, err = r.assignStored(e, *target, "expression")
	}
	return r.resolution.uses[field], err
}
