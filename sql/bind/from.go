package bind

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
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
		if s.lateral = append(s.lateral, item.sources...); node == nil {
			node = item.alone()
		} else {
			node = crossJoin(node, item)
		}
	}
	if s.visible = s.lateral; node == nil {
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
	switch n := syntax.Node.(type) {
	case *pg.Node_RangeVar:
		return s.namedItem(n.RangeVar)
	case *pg.Node_RangeSubselect:
		return s.subqueryItem(n.RangeSubselect)
	case *pg.Node_RangeFunction:
		return s.functionItem(n.RangeFunction)
	case *pg.Node_RangeTableSample:
		return s.sampledItem(n.RangeTableSample)
	case *pg.Node_JoinExpr:
		return s.joinItem(n.JoinExpr)
	}
	at := location(syntax)
	return nil, sqlerr.Unsupported("%s", s.firstKeyword(at)).At(at)
}

func (s *scope) itemOf(rel *relation, name string, alias *pg.Alias) (*fromItem, error) {
	src, err := s.newSource(name, alias, rel.names, rel.columns)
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
	if c, part := s.findCTE(rv.Relname), s.findPart(rv.Relname); (c != nil || part != nil) && rv.Schemaname == "" {
		var rel *relation
		var err error
		if c != nil {
			rel, err = s.readCTE(c, rv.Location)
		} else {
			rel, err = s.readPart(part, rv.Location)
		}
		if err != nil {
			return nil, err
		}
		return s.itemOf(rel, rv.Relname, rv.Alias)
	}
	stored, err := s.lookupRelation(rv)
	if err != nil {
		return nil, err
	}
	s.need(access.Select, stored)
	return s.storedItem(rv, stored)
}

func (s *scope) storedItem(rv *pg.RangeVar, stored catalog.Relation) (*fromItem, error) {
	if s.definition != nil {
		s.definition.relations[rv] = stored.Describe()
	}
	rel, err := s.read(stored)
	if err != nil {
		return nil, err
	}
	header := stored.Describe()
	for i, column := range rel.columns {
		s.origins[column.ID] = Origin{header.ID, header.Columns[i].ID}
	}
	if table, ok := stored.(*catalog.Table); ok && !rv.Inh && table.Partitioning.Strategy != catalog.Unpartitioned {
		rel.node = s.filter(rel.node, expr.False) // ONLY: all the rows are its partitions'
	}
	item, err := s.itemOf(rel, rv.Relname, rv.Alias)
	src := item.sources[0]
	src.stored, src.rowType, src.at = stored, rowTypeOf(header), rv.Location
	if rv.Alias == nil {
		src.schema = header.Name.Schema
	}
	return item, err
}

// read returns all the rows and columns of a relation of the catalog.
func (b *binder) read(stored catalog.Relation) (*relation, error) {
	if view, ok := stored.(*catalog.View); ok {
		return b.expandView(view)
	}
	header := stored.Describe()
	rel := &relation{columns: b.newColumns(header.Columns)}
	rel.names = columnNames(rel.columns)
	switch stored := stored.(type) {
	case *catalog.Index:
		return nil, sqlerr.New(sqlerr.WrongObjectType, `cannot open relation "%s"`, header.Name.Name).WithDetail("This operation is not supported for indexes.")
	case *catalog.Sequence:
		rel.node = &plan.Values{Output: slices.Clone(rel.columns), Tuples: [][]*expr.Expr{sequenceRow(stored)}}
	case *catalog.Table:
		if err := b.checkPopulated(stored); err != nil {
			return nil, err
		}
		scan := &plan.Scan{Table: stored, Contents: b.Catalog.Contents(stored.ID), Output: slices.Clone(rel.columns)}
		for i, column := range rel.columns {
			scan.Read = append(scan.Read, plan.ScanColumn{Column: column, Stored: stored.Columns[i]})
		}
		rel.node = scan
	case *catalog.Virtual:
		if stored.Capture != nil {
			stored.Capture()
		}
		rel.node = &plan.External{Name: header.Name.String(), Output: slices.Clone(rel.columns), Open: func(context.Context) (plan.Feed, error) {
			rows := vector.NewTable(plan.Types(rel.columns), nil)
			err := stored.Fill(rows)
			return &batchFeed{rows.Batch()}, err
		}}
	}
	return rel, nil
}

func (b *binder) newColumns(stored []catalog.Column) []expr.Column {
	columns := make([]expr.Column, len(stored))
	for i, column := range stored {
		columns[i] = b.ids.Column(column.Name, column.Type)
	}
	return columns
}

// batchFeed gives a batch as one morsel.
type batchFeed struct{ rows *vector.Batch }

func (f *batchFeed) Next() (plan.Morsel, error) {
	rows := f.rows
	if f.rows = nil; rows == nil || rows.Len == 0 {
		return nil, nil
	}
	return func(emit func(*vector.Batch) error) error { return emit(rows) }, nil
}
