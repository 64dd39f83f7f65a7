package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

// fromItem is a bound item of FROM.
type fromItem struct {
	node    plan.Node
	sources []*source
	// reads lists its references to the items on its left.
	reads []*expr.Expr
	// over, in place of node, plans functions as an extension of each row of an input.
	over func(plan.Node) plan.Node
}

// alone returns the item's own rows.
func (item *fromItem) alone() plan.Node {
	if item.node == nil {
		item.node = item.over(oneRow())
	}
	return item.node
}

// from joins the items, and makes their names visible.
func (s *scope) from(items []*pg.Node) (plan.Node, error) {
	s.clause = inFrom
	var node plan.Node
	for _, syntax := range items {
		item, err := s.fromItem(syntax)
		if err != nil {
			return nil, err
		}
		if err := checkDistinctNames(s.lateral, item.sources); err != nil {
			return nil, err
		}
		s.lateral = append(s.lateral, item.sources...)
		if node == nil {
			node = item.alone()
		} else {
			node = crossJoin(node, item)
		}
	}
	s.visible = s.lateral
	if node == nil {
		return oneRow(), nil
	}
	return node, nil
}

func crossJoin(left plan.Node, right *fromItem) plan.Node {
	lateral := readsAny(right.reads, left)
	if lateral && right.over != nil {
		return right.over(left)
	}
	return &plan.Join{Left: left, Right: right.alone(), Lateral: lateral}
}

// readsAny reports whether some reference is to a column of the node.
func readsAny(reads []*expr.Expr, node plan.Node) bool {
	if len(reads) == 0 {
		return false
	}
	columns := expr.SetOf(node.Columns())
	return slices.ContainsFunc(reads, func(ref *expr.Expr) bool { return columns.Has(ref.Column) })
}

// see makes other sources visible, and returns the way back.
func (s *scope) see(sources []*source) (restore func()) {
	previous := s.visible
	s.visible = sources
	return func() { s.visible = previous }
}

func (s *scope) fromItem(syntax *pg.Node) (*fromItem, error) {
	if err := s.proceed(); err != nil {
		return nil, err
	}
	switch n := syntax.Node.(type) {
	case *pg.Node_RangeVar:
		return s.namedItem(n.RangeVar)
	case *pg.Node_RangeSubselect:
		return s.subqueryItem(n.RangeSubselect)
	case *pg.Node_RangeFunction:
		return s.functionItem(n.RangeFunction)
	case *pg.Node_RangeTableSample:
		return s.sampledItem(n.RangeTableSample)
	case *pg.Node_JsonTable:
		return s.jsonTable(n.JsonTable)
	case *pg.Node_JoinExpr:
		return s.joinItem(n.JoinExpr)
	}
	at := parse.Location(syntax)
	return nil, sqlerr.Unsupported("%s", s.firstKeyword(at)).At(at)
}

func (s *scope) itemOf(rel *relation, name string, alias *pg.Alias) (*fromItem, error) {
	src, err := s.newSource(name, alias, rel.names, rel.columns)
	src.node = rel.node
	for i := len(src.fields) - rel.hidden; i < len(src.fields); i++ {
		src.fields[i].hidden = true
	}
	return &fromItem{node: rel.node, sources: []*source{src}}, err
}

func (s *scope) subqueryItem(n *pg.RangeSubselect) (*fromItem, error) {
	if n.Lateral {
		defer s.see(s.lateral)()
	}
	rel, err := s.query(n.Subquery.GetSelectStmt())
	if err != nil {
		return nil, err
	}
	var reads []*expr.Expr
	if n.Lateral {
		reads = s.localRefs(s.outerRefs(rel.node)...)
	}
	item, err := s.itemOf(rel, "", n.Alias)
	item.reads = reads
	return item, err
}

func (s *scope) namedItem(rv *pg.RangeVar) (*fromItem, error) {
	if c := s.findCTE(rv.Relname); c != nil && rv.Schemaname == "" {
		rel, err := s.readCTE(c, rv.Location)
		if err != nil {
			return nil, err
		}
		return s.itemOf(rel, rv.Relname, rv.Alias)
	}
	var stored catalog.Relation
	var pin *relationPin
	var err error
	if s.stored != nil && rv.Schemaname == pinSchema {
		pin = relationPinOf(rv)
		stored, err = s.pinnedRelation(pin.id)
	} else {
		stored, err = s.LookupRelation(rv)
	}
	if err != nil {
		return nil, err
	}
	rel, err := s.open(stored, s.need(access.Select, stored))
	if err != nil {
		return nil, err
	}
	return s.storedItem(rv, pin, stored, rel)
}

// storedItem gives names to the rows of a relation of the catalog. The pin may be nil.
func (s *scope) storedItem(rv *pg.RangeVar, pin *relationPin, stored catalog.Relation, rel *relation) (*fromItem, error) {
	header, alias := stored.Describe(), rv.Alias
	for i, column := range rel.columns {
		s.origins[column.ID] = statement.Origin{Relation: header.ID, Column: header.Columns[i].ID}
	}
	if table, ok := stored.(*catalog.Table); ok && !rv.Inh && table.Partitioning.Strategy != catalog.Unpartitioned {
		rel.node = s.filter(rel.node, expr.False) // ONLY: all the rows are its partitions'
	}
	item, _ := s.itemOf(rel, rv.Relname, nil) // only an alias can be wrong
	src := item.sources[0]
	src.stored, src.address = stored, address{scope: s, rows: rel.node}
	src.belongsTo(header)
	var err error
	if pin != nil {
		alias, err = pin.alias, src.narrow(pin)
	} else if alias != nil {
		err = src.rename(alias, "table")
	} else {
		src.schema = header.Name.Schema
	}
	if _, isView := stored.(*catalog.View); !isView {
		nameScan(rel.node, src.name)
	}
	src.knownAs, src.renamesColumns = src.name, len(alias.GetColnames()) > 0
	if s.resolution != nil {
		s.resolution.mentions[rv] = src
		if computed, is := stored.(*catalog.Virtual); is && computed.Extension != 0 {
			s.resolution.objects[computed.Extension] = true
		}
	}
	return item, err
}

// nameScan tells a table's scan, which may be beneath its policies, what the query calls it.
func nameScan(node plan.Node, name string) {
	if scan, isScan := node.(*plan.Scan); isScan && name != scan.Source.Name(false) {
		scan.Alias = name
	} else if inputs := node.Inputs(); len(inputs) > 0 {
		nameScan(*inputs[0], name)
	}
}
