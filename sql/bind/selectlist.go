package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

const maxResultColumns = 1664

// selectList is what a query computes for each row. The values that have no name are only there to be sorted by.
type selectList struct {
	values []*expr.Expr
	names  []string
}

func (s *scope) selectList(c clause, targets []*pg.Node) (*selectList, error) {
	s.clause = c
	list := &selectList{}
	for _, node := range targets {
		target := node.GetResTarget()
		values, names, err := s.expandedExprs([]*pg.Node{target.Val})
		if err != nil {
			return nil, err
		}
		if target.Name != "" && !expands(target.Val) {
			names[0] = target.Name
		} else if s.resolution != nil && !expands(target.Val) {
			s.resolution.labels[target] = names[0]
		}
		list.values, list.names = append(list.values, values...), append(list.names, names...)
	}
	if len(list.values) > maxResultColumns {
		return nil, sqlerr.New(sqlerr.TooManyColumns, "target lists can have at most %d entries", maxResultColumns)
	}
	return list, nil
}

// expands reports whether an expression ends in a star.
func expands(node *pg.Node) bool {
	steps := node.GetAIndirection().GetIndirection()
	return parse.IsStar(node.GetColumnRef()) || len(steps) > 0 && steps[len(steps)-1].GetAStar() != nil
}

// expandedExprs binds a list in which a star stands for several values, and labels them.
func (s *scope) expandedExprs(nodes []*pg.Node) (values []*expr.Expr, names []string, err error) {
	for _, node := range nodes {
		if !expands(node) {
			e, err := s.expr(node)
			if err != nil {
				return nil, nil, err
			}
			values, names = append(values, e), append(names, s.label(node))
			continue
		}
		moreValues, moreNames, err := s.star(node)
		if err != nil {
			return nil, nil, err
		}
		values, names = append(values, moreValues...), append(names, moreNames...)
	}
	return values, names, nil
}

func (s *scope) star(node *pg.Node) ([]*expr.Expr, []string, error) {
	if n := node.GetAIndirection(); n != nil {
		e, err := s.indirection(&pg.A_Indirection{Arg: n.Arg, Indirection: n.Indirection[:len(n.Indirection)-1]})
		if err != nil {
			return nil, nil, err
		}
		if s.isLost(e) {
			return nil, nil, errUnregistered.At(parse.Location(node))
		} else if e.Type.IsComposite() && s.wholeRows[e] == nil {
			s.resolution.noteFieldStar(n, e.Type)
		}
		return s.fieldsOf(e, parse.Location(node))
	}
	if variable, err := s.starVariable(node.GetColumnRef()); err != nil {
		return nil, nil, err
	} else if variable != nil {
		return s.fieldsOf(variable, parse.Location(node))
	}
	fields, err := s.starFields(node.GetColumnRef())
	s.noteStar(node.GetColumnRef(), fields)
	values, names := s.useFields(fields, parse.Location(node))
	return values, names, err
}

func (b *Binder) useFields(fields []field, at int32) (values []*expr.Expr, names []string) {
	for _, f := range fields {
		value := b.use(f.value)
		b.at[value] = at
		values, names = append(values, value), append(names, f.name)
	}
	return values, names
}

// listed returns the place of the value that an item names by its label or its
// number, or -1 if the item does neither. A literal that is named becomes text.
func (s *scope) listed(list *selectList, item *pg.Node, construct string) (place int, err error) {
	place, at := -1, parse.Location(item)
	if name, ok := parse.BareName(item); ok {
		place = slices.Index(list.names, name)
		for i, other := range list.names {
			if other == name && !s.same(list.values[place], list.values[i]) {
				return 0, sqlerr.At(at, sqlerr.AmbiguousColumn, `%s "%s" is ambiguous`, construct, name)
			}
		}
	} else if constant := item.GetAConst(); constant != nil {
		if constant.GetIval() == nil {
			return 0, sqlerr.At(at, sqlerr.SyntaxError, "non-integer constant in %s", construct)
		}
		place = int(constant.GetIval().Ival) - 1
		if place < 0 || place >= len(list.names) {
			return 0, sqlerr.At(at, sqlerr.InvalidColumnReference, "%s position %d is not in select list", construct, place+1)
		}
	}
	if place >= 0 {
		list.values[place], err = s.typed(list.values[place])
	}
	return place, err
}

// place returns where an item of ORDER BY or DISTINCT ON is in the list, adding it if need be.
func (s *scope) place(list *selectList, item *pg.Node, construct string) (int, error) {
	if place, err := s.listed(list, item, construct); place >= 0 || err != nil {
		return place, err
	}
	e, err := s.expr(item)
	if err != nil {
		return 0, err
	}
	if place := s.indexOf(list.values, e); place >= 0 {
		list.values[place], err = s.typed(list.values[place])
		return place, err
	}
	e, err = s.typed(e)
	list.values = append(list.values, e)
	return len(list.values) - 1, err
}
