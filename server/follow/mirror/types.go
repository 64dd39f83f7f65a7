package mirror

import (
	"fmt"
	"slices"

	"github.com/shoaldb/shoal/server/follow/source"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

func quoteLabel(l source.Label) string { return text.QuoteLiteral(l.Name) }

// createType takes one that is here already, as a restored dump or an earlier subscription leaves it.
func (g *migration) createType(o *Object) error {
	exists, err := g.target.Exec("SELECT 1 WHERE to_regtype(" + text.QuoteLiteral(o.SQL()) + ") IS NOT NULL")
	switch {
	case err != nil:
	case exists > 0 && o.Kind == source.Enum:
		err = g.checkLabels(o)
	case exists > 0:
	case o.Kind == source.Enum:
		_, err = g.target.Exec("CREATE TYPE " + o.SQL() + " AS ENUM (" + joined(o.Labels, quoteLabel) + ")")
	case o.Kind == source.Composite:
		_, err = g.target.Exec("CREATE TYPE " + o.SQL() + " AS (" + joined(o.Columns, g.declare) + ")")
	default:
		_, err = g.target.Exec("CREATE " + o.Definition)
	}
	if err != nil {
		return err
	}
	return g.adopt(o)
}

// checkLabels fails if the enum that is here would sort or refuse what the source's does not.
func (g *migration) checkLabels(o *Object) error {
	same, err := g.target.Exec(fmt.Sprintf("SELECT 1 WHERE enum_range(NULL::%s)::text[] = ARRAY[%s]::text[]", o.SQL(), joined(o.Labels, quoteLabel)))
	if err == nil && same == 0 {
		g.conflict = errCannotFollow(o, sqlerr.New(sqlerr.DuplicateObject, "it exists, with other labels"))
		return g.conflict
	}
	return err
}

func (g *migration) planEnum(o *Object, was *source.Object) {
	var aside, renames, additions []string
	alter, has := "ALTER TYPE "+o.SQL()+" ", map[uint32]string{}
	for _, l := range was.Labels {
		has[l.OID] = l.Name
	}
	firstOld := slices.IndexFunc(o.Labels, func(l source.Label) bool {
		_, old := has[l.OID]
		return old
	})
	for i, l := range o.Labels {
		spare := text.QuoteLiteral(fmt.Sprint("label ", l.OID))
		switch name, old := has[l.OID]; {
		case old && name != l.Name:
			aside = append(aside, alter+"RENAME VALUE "+text.QuoteLiteral(name)+" TO "+spare)
			renames = append(renames, alter+"RENAME VALUE "+spare+" TO "+quoteLabel(l))
			// A change that has the old name could then mean either label.
			g.typesChanged = g.typesChanged || slices.ContainsFunc(o.Labels, func(other source.Label) bool { return other.Name == name })
		case old:
		case i < firstOld:
			additions = append(additions, alter+"ADD VALUE "+quoteLabel(l)+" BEFORE "+quoteLabel(o.Labels[firstOld]))
		case i > 0:
			additions = append(additions, alter+"ADD VALUE "+quoteLabel(l)+" AFTER "+quoteLabel(o.Labels[i-1]))
		default:
			additions = append(additions, alter+"ADD VALUE "+quoteLabel(l))
		}
	}
	if statements := slices.Concat(aside, renames, additions); len(statements) > 0 {
		g.jobs = append(g.jobs, required(o, statements...))
	}
}

func (g *migration) planComposite(o *Object, was *source.Object) error {
	c := compareColumns(was, &o.Object)
	g.typesChanged = g.typesChanged || len(c.added)+len(c.dropped) > 0 // a value's text does not say which attributes it has
	return g.planColumns(o, c)
}
