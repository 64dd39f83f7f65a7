package bind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

// To spell stored SQL is to put today's names in the place of its pins. The result means the same in today's
// catalog under any search path, so it is what dumps show, and what a store of format 1 keeps.

// SpellExpression spells an expression over a table's row.
func SpellExpression(ctx Context, table *catalog.Header, stored Expression) (string, error) {
	if !strings.Contains(stored.Text, "$") && !strings.Contains(stored.Text, pinSchema) {
		return stored.Text, nil
	}
	tree, err := parse.Expression(stored.Text)
	if err != nil {
		return "", err
	}
	nameColumns(tree, table, stored.Reads)
	if err := nameObjects(ctx, tree); err != nil {
		return "", err
	}
	return parse.DeparseExpression(tree)
}

func nameColumns(tree *pg.Node, table *catalog.Header, reads []catalog.ColumnID) {
	parse.Walk(tree, func(node, _ *pg.Node) {
		if n := node.GetParamRef(); n != nil && int(n.Number) <= len(reads) {
			if place := table.Position(reads[n.Number-1]); place >= 0 {
				node.Node = pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(table.Columns[place].Name)}, n.Location).Node
			}
		}
	})
}

// nameObjects spells the pins of types, fields and of literals.
func nameObjects(ctx Context, tree *pg.Node) (err error) {
	plain := function.NewEnv(ctx.Env.Context)
	parse.Walk(tree, func(node, parent *pg.Node) {
		if err != nil {
			return
		}
		if name := cmp.Or(node.GetTypeCast().GetTypeName(), node.GetColumnDef().GetTypeName()); pinnedName(name.GetNames()) != "" {
			relation, prefix := pinnedType(ctx.Catalog, pinnedName(name.Names))
			if relation == nil {
				err = sqlerr.New(sqlerr.UndefinedObject, "type with OID %s does not exist", pinnedName(name.Names))
				return
			}
			name.Names = []*pg.Node{pg.MakeStrNode(relation.Describe().Name.Schema), pg.MakeStrNode(prefix + relation.Describe().Name.Name)}
		}
		if field := node.GetString_(); field != nil && parent.GetAIndirection() != nil {
			field.Sval = fieldName(ctx.Catalog, field.Sval)
		}
		if rv := node.GetRangeVar(); rv != nil {
			rv.Schemaname = unpinned(ctx.Catalog, catalog.Name{Schema: rv.Schemaname}).Schema
		}
		if path := node.GetFuncCall().GetFuncname(); len(path) == 2 {
			name := unpinned(ctx.Catalog, catalog.Name{Schema: parse.LastWord(path[:1]), Name: parse.LastWord(path)})
			path[0], path[1] = pg.MakeStrNode(name.Schema), pg.MakeStrNode(name.Name)
		}
		if call := node.GetFuncCall(); pinnedName(call.GetFuncname()) != "" {
			err = nameLiteral(ctx.Catalog, plain, node, parent.GetTypeCast() != nil)
		} else {
			err = nameRoutine(ctx.Catalog, call, parent)
		}
	})
	return err
}

func nameLiteral(in catalog.Catalog, plain *function.Env, node *pg.Node, isCast bool) error {
	literal, err := pinnedLiteral(in, node.GetFuncCall())
	if err != nil {
		return err
	}
	if literal.Type != types.RegClass {
		node.Node = pg.MakeAConstStrNode(codec.FormatValue(plain, literal.Type, literal.Value), parse.Nowhere).Node
		return nil
	}
	written := strconv.FormatInt(literal.Value.Int, 10)
	if relation := in.ByID(namedBy(literal)); relation != nil {
		written = qualified(relation.Describe().Name)
	}
	node.Node = pg.MakeAConstStrNode(written, parse.Nowhere).Node
	if !isCast {
		node.Node = &pg.Node_TypeCast{TypeCast: &pg.TypeCast{Arg: &pg.Node{Node: node.Node}, TypeName: storedTypeName(types.RegClass)}}
	}
	return nil
}

// SpellView spells a view's query, and labels its columns as the view does.
func SpellView(ctx Context, view *catalog.View) (string, error) {
	parsed, err := parse.Split(view.Query)
	if err != nil {
		return "", sqlerr.Unlocated(err)
	}
	tree := parsed[0].Tree
	s := &speller{Binder: newBinder(parsed[0], ctx).storedResolver(), pins: map[*pg.RangeVar]*relationPin{}, nodes: map[*pg.RangeVar]*pg.Node{}}
	if err := s.nameRelations(tree); err != nil {
		return "", sqlerr.Unlocated(err)
	}
	if err := nameObjects(ctx, tree); err != nil {
		return "", err
	}
	return parse.Deparse(s.labelled(tree, &view.Header))
}

type speller struct {
	*Binder
	pins  map[*pg.RangeVar]*relationPin
	nodes map[*pg.RangeVar]*pg.Node
}

// nameRelations spells the pins in FROM. If a relation has changed, the references to it get its new names. Where those
// could come to mean something else, a subquery that gives it the old ones stands in its place instead.
func (s *speller) nameRelations(tree *pg.Node) (err error) {
	changed := false
	parse.Walk(tree, func(node, _ *pg.Node) {
		rv := node.GetRangeVar()
		if pin := relationPinOf(rv); pin != nil && err == nil {
			var relation catalog.Relation
			relation, err = s.pinnedRelation(pin.id)
			if err == nil {
				s.pins[rv], s.nodes[rv] = pin, node
				changed = changed || !pin.isCurrent(relation.Describe()) || pin.alias == nil && pin.name != relation.Describe().Name.Name
			}
		}
	})
	if changed && err == nil {
		_, err = s.newScope(nil).query(tree.GetSelectStmt())
	}
	if err != nil {
		return err
	}
	plain := !changed || s.renameReferences(tree)
	for rv, pin := range s.pins {
		header := s.Catalog.ByID(pin.id).Describe()
		rv.Schemaname, rv.Relname, rv.Alias = header.Name.Schema, header.Name.Name, pin.alias
		switch {
		case !plain && !pin.isCurrent(header):
			s.nodes[rv].Node = pin.asSubquery(rv, header)
		case rv.Alias == nil && pin.name != header.Name.Name:
			rv.Alias = &pg.Alias{Aliasname: pin.name}
		}
	}
	return nil
}

// renameReferences gives references the names that their relations and columns have now, unless one might then be captured.
func (s *speller) renameReferences(tree *pg.Node) (done bool) {
	r := s.resolution
	fixed, safe := s.fixedNames(tree)
	for _, pin := range s.pins {
		header := s.Catalog.ByID(pin.id).Describe()
		safe = safe && (pin.isCurrent(header) || len(pin.alias.GetColnames()) == 0)
		for _, column := range header.Columns {
			was := catalog.Header{Columns: pin.columns}
			if at := was.Position(column.ID); at < 0 {
				safe = safe && !fixed[column.Name]
			} else if old := pin.columns[at].Name; old != column.Name {
				safe = safe && !fixed[column.Name] && !fixed[old]
			}
		}
	}
	if !safe {
		return false
	}
	parse.Walk(tree, func(node, _ *pg.Node) {
		pin, src := s.pins[node.GetRangeVar()], r.mentions[node.GetRangeVar()]
		if pin == nil || src == nil || pin.alias != nil {
			return
		}
		if name := src.stored.Describe().Name.Name; !r.isSourceName(name) && !fixed[name] && !fixed[pin.name] {
			src.name, pin.name = name, name
		}
	})
	for ref, to := range r.references {
		if to.column == 0 {
			requalify(ref, to)
			continue
		}
		name := parse.LastWord(ref.Fields)
		if header := to.source.stored.Describe(); !to.source.renamesColumns {
			name = header.Columns[header.Position(to.column)].Name
		}
		ref.Fields = []*pg.Node{pg.MakeStrNode(to.source.name), pg.MakeStrNode(name)}
	}
	s.keepLabels()
	return true
}

// fixedNames returns the names that renaming references leaves as they are. safe is false if the query has a part that finds columns by other means.
func (s *speller) fixedNames(tree *pg.Node) (fixed map[string]bool, safe bool) {
	fixed, safe = map[string]bool{}, true
	parse.Walk(tree, func(node, parent *pg.Node) {
		if join := node.GetJoinExpr(); join != nil {
			safe = safe && join.Alias == nil
			for _, name := range parse.Words(join.UsingClause) {
				fixed[name] = true
			}
		}
		ref := node.GetColumnRef()
		if ref == nil {
			return
		}
		to, resolved := s.resolution.references[ref]
		takenApart := resolved && to.column == 0 && parent.GetAIndirection() != nil
		safe = safe && !takenApart && (!resolved || to.qualifiable) && (resolved || !parse.IsStar(ref))
		if len(ref.Fields) == 1 && to.column == 0 {
			fixed[parse.LastWord(ref.Fields)] = true
		}
	})
	return fixed, safe
}

// asSubquery returns an item of FROM that reads a relation, and has the pin's columns.
func (p relationPin) asSubquery(rv *pg.RangeVar, relation *catalog.Header) *pg.Node_RangeSubselect {
	query := parse.Select()
	for _, column := range p.columns {
		value := &pg.Node{Node: &pg.Node_AConst{AConst: &pg.A_Const{Isnull: true}}}
		if place := relation.Position(column.ID); place >= 0 {
			value = pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(relation.Columns[place].Name)}, parse.Nowhere)
		}
		target := pg.MakeResTargetNodeWithVal(value, parse.Nowhere)
		if name, _ := parse.BareName(value); name != column.Name {
			target.GetResTarget().Name = column.Name
		}
		query.TargetList = append(query.TargetList, target)
	}
	rv.Alias, query.FromClause = nil, []*pg.Node{{Node: &pg.Node_RangeVar{RangeVar: rv}}}
	return subqueryItem(query, cmp.Or(p.alias, &pg.Alias{Aliasname: p.name}))
}

func subqueryItem(query *pg.SelectStmt, alias *pg.Alias) *pg.Node_RangeSubselect {
	return &pg.Node_RangeSubselect{RangeSubselect: &pg.RangeSubselect{Subquery: &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: query}}, Alias: alias}}
}

// labelled returns a query whose columns have a view's names.
func (s *speller) labelled(tree *pg.Node, view *catalog.Header) *pg.Node {
	query, names := tree.GetSelectStmt(), catalog.Names(view.Columns)
	first := FirstSelect(query)
	targets := parse.ResTargets(first.TargetList)
	// These clauses may name a column by its label.
	listed := map[string]bool{}
	for _, item := range slices.Concat(query.SortClause, first.SortClause, first.GroupClause, first.DistinctClause) {
		parse.Walk(item, func(node, _ *pg.Node) {
			if name, bare := parse.BareName(node); bare {
				listed[name] = true
			}
		})
	}
	inPlace := len(targets) == len(names)
	for i := 0; inPlace && i < len(names); i++ {
		label := cmp.Or(targets[i].Name, s.label(targets[i].Val))
		inPlace = !expands(targets[i].Val) && (label == names[i] || !listed[label] && !listed[names[i]])
	}
	if inPlace {
		for i, target := range targets {
			if cmp.Or(target.Name, s.label(target.Val)) != names[i] {
				target.Name = names[i]
			}
		}
		return tree
	}
	outer, alias := parse.Select(), &pg.Alias{Aliasname: view.Name.Name}
	for _, name := range names {
		alias.Colnames = append(alias.Colnames, pg.MakeStrNode(name))
		outer.TargetList = append(outer.TargetList, pg.MakeResTargetNodeWithVal(pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(name)}, parse.Nowhere), parse.Nowhere))
	}
	outer.FromClause = []*pg.Node{{Node: subqueryItem(query, alias)}}
	return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: outer}}
}
