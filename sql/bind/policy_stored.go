package bind

import (
	"cmp"
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// A policy's condition is stored as a check's is, with $1 onwards for the columns of its row, and with pins for
// the relations of its subqueries, as a view has. The whole row goes by a name that no table has.
const policedName = pinSchema

var inPolicy = clause{name: "policy expressions"}

// ResolvePolicy binds a new condition of one of a table's policies.
func (b *Binder) ResolvePolicy(table *catalog.Table, syntax *pg.Node) (stored access.Condition, _ error) {
	r, tree := b.resolver(), proto.CloneOf(syntax)
	s := r.rowScope(&table.Header, r.newColumns(table.Columns))
	own := s.visible[0]
	own.schema, own.knownAs = table.Name.Schema, own.name
	if _, err := s.condition(inPolicy, "POLICY", tree); err != nil {
		return stored, asSystemColumn(err, tree)
	}
	own.name = policedName
	r.pinRelations(tree)
	parse.Walk(tree, func(node, _ *pg.Node) {
		if to := r.resolution.references[node.GetColumnRef()]; to.source == own && to.column != 0 {
			if !slices.Contains(stored.Reads, to.column) {
				stored.Reads = append(stored.Reads, to.column)
			}
			node.Node = pg.MakeParamRefNode(int32(slices.Index(stored.Reads, to.column)+1), parse.Nowhere).Node
		}
	})
	r.pinObjects(tree)
	for _, src := range r.resolution.mentions {
		if _, computed := src.stored.(*catalog.Virtual); !computed {
			r.resolution.objects[src.stored.Describe().ID] = true
		}
	}
	for origin := range r.resolution.uses {
		if r.resolution.objects[origin.Relation] {
			stored.SubqueryReads = append(stored.SubqueryReads, access.RelationColumn(origin))
		}
	}
	slices.SortFunc(stored.SubqueryReads, func(x, y access.RelationColumn) int {
		return cmp.Or(cmp.Compare(x.Relation, y.Relation), cmp.Compare(x.Column, y.Column))
	})
	text, err := parse.DeparseExpression(tree)
	stored.Text, stored.Uses = text, slices.Sorted(maps.Keys(r.resolution.objects))
	return stored, err
}

// asSystemColumn returns the refusal of a system column, if that is the one that an error misses.
func asSystemColumn(err error, tree *pg.Node) error {
	missing := sqlerr.From(err)
	parse.Walk(tree, func(node, _ *pg.Node) {
		if ref := node.GetColumnRef(); ref != nil && missing.Code == sqlerr.UndefinedColumn && missing.Offset == int(ref.Location)+1 && IsSystemColumn(parse.LastWord(ref.Fields)) {
			err = sqlerr.Unsupported("a system column in a policy").At(ref.Location)
		}
	})
	return err
}

// SpellPolicy spells a condition of one of a table's policies.
func SpellPolicy(ctx Context, table *catalog.Header, stored access.Condition) (string, error) {
	tree, err := parse.Expression(stored.Text)
	if err != nil {
		return "", err
	}
	parse.Walk(tree, func(node, _ *pg.Node) {
		if n := node.GetParamRef(); n != nil {
			if place := table.Position(stored.Reads[n.Number-1]); place >= 0 {
				node.Node = pg.MakeColumnRefNode(pinPath(table.Columns[place].Name), parse.Nowhere).Node
			}
		}
	})
	// It is spelled as the select list of a query over the table.
	query := parse.Select(pg.MakeResTargetNodeWithVal(tree, parse.Nowhere))
	query.FromClause = []*pg.Node{pg.MakeFullRangeVarNode(table.Name.Schema, table.Name.Name, policedName, parse.Nowhere)}
	s := &speller{Binder: newBinder(parse.Statement{}, ctx).storedResolver(), pins: map[*pg.RangeVar]*relationPin{}, nodes: map[*pg.RangeVar]*pg.Node{}}
	if err := s.nameRelations(&pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: query}}); err != nil {
		return "", sqlerr.Unlocated(err)
	}
	if err := nameObjects(ctx, tree); err != nil {
		return "", err
	}
	namePolicedRow(tree, table)
	text, err := parse.DeparseExpression(tree)
	if tree.GetAExpr() != nil || tree.GetBoolExpr() != nil || tree.GetNullTest() != nil || tree.GetSubLink() != nil {
		text = "(" + text + ")" // as PostgreSQL prints them
	}
	return text, err
}

// namePolicedRow qualifies the references to a policy's row just enough for no subquery to capture them.
func namePolicedRow(tree *pg.Node, table *catalog.Header) {
	var hasSubquery, hasNamesake bool
	parse.Walk(tree, func(node, _ *pg.Node) {
		alias := cmp.Or(node.GetRangeVar().GetAlias(), node.GetRangeSubselect().GetAlias(), node.GetRangeFunction().GetAlias(), node.GetJoinExpr().GetAlias())
		hasSubquery = hasSubquery || node.GetSubLink() != nil
		hasNamesake = hasNamesake || cmp.Or(alias.GetAliasname(), node.GetRangeVar().GetRelname()) == table.Name.Name
	})
	qualifier := []*pg.Node{pg.MakeStrNode(table.Name.Name)}
	if hasNamesake {
		qualifier = slices.Insert(qualifier, 0, pg.MakeStrNode(table.Name.Schema))
	}
	parse.Walk(tree, func(node, _ *pg.Node) {
		switch ref := node.GetColumnRef(); {
		case ref == nil || parse.LastWord(ref.Fields[:1]) != policedName:
		case len(ref.Fields) == 1 && !hasSubquery && table.Find(table.Name.Name) < 0:
			ref.Fields = slices.Clip(qualifier)
		case len(ref.Fields) == 1:
			ref.Fields = append(slices.Clip(qualifier), pg.MakeAStarNode())
		case !hasSubquery && table.Find(parse.LastWord(ref.Fields)) >= 0:
			ref.Fields = ref.Fields[1:]
		default:
			ref.Fields = append(slices.Clip(qualifier), ref.Fields[1])
		}
	})
}
