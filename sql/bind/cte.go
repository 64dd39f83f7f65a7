package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// cte is one query of a WITH clause.
type cte struct {
	*pg.CommonTableExpr
	clause *withClause
	// home sees the names that the query can.
	home *scope
	// rows is nil until the query is bound.
	rows   *relation
	shared plan.SharedID
	read   bool
	// started is set once the binding of a write has begun.
	started bool
	// recursion is set while a query of WITH RECURSIVE is being bound.
	recursion *recursion
}

// withClause is what the queries of one WITH share.
type withClause struct {
	syntax    *pg.WithClause
	recursive bool
	// bound lists its queries so that each reads only earlier ones.
	bound []*cte
	// binding is the innermost one being bound.
	binding *cte
}

// with binds a body that can read the queries of a WITH clause, which may be nil.
func (s *scope) with(n *pg.WithClause, body func(*scope) (*relation, error)) (*relation, error) {
	if n == nil {
		return body(s)
	}
	clause := &withClause{syntax: n, recursive: n.Recursive}
	var ctes []*cte
	named := map[string]bool{}
	for _, node := range n.Ctes {
		c := &cte{CommonTableExpr: node.GetCommonTableExpr(), clause: clause, home: s.newScope(s), shared: s.ids.Shared()}
		if named[c.Ctename] {
			return nil, sqlerr.At(c.Location, sqlerr.DuplicateAlias, `WITH query name "%s" specified more than once`, c.Ctename)
		}
		c.home.ctes, ctes, named[c.Ctename] = ctes, append(ctes, c), true
	}
	inner := s.newScope(s)
	inner.ctes = ctes
	for _, c := range ctes {
		if n.Recursive {
			c.home.ctes = ctes
		}
	}
	for _, c := range ctes {
		if err := c.define(); err != nil {
			return nil, err
		}
	}
	rel, err := body(inner)
	if err != nil {
		return nil, err
	}
	rel = s.sequenceWrites(clause, rel)
	for _, c := range slices.Backward(clause.bound) {
		if c.read {
			rel.node = c.around(rel.node)
		}
	}
	rel.union = nil
	return rel, nil
}

// around returns a body in which the query's rows can be read.
func (c *cte) around(body plan.Node) plan.Node {
	materialized := c.Ctematerialized == pg.CTEMaterialize_CTEMaterializeAlways || c.rows.write != nil
	return &plan.With{Shared: c.shared, Name: c.Ctename, Producer: c.rows.node, Body: body, Materialized: materialized}
}

// define binds the query, unless one that reads it has done so.
func (c *cte) define() (err error) {
	if c.rows != nil {
		return nil
	}
	c.rows, err = c.bind()
	if err == nil {
		c.clause.bound = append(c.clause.bound, c)
	}
	return err
}

func (c *cte) bind() (rel *relation, err error) {
	stmt := c.Ctequery.GetSelectStmt()
	if stmt == nil {
		return c.bindWrite()
	}
	outer := c.clause.binding
	c.clause.binding = c
	defer func() { c.clause.binding = outer }()
	if c.clause.recursive {
		return c.bindRecursive(stmt)
	}
	if rel, err = c.home.query(stmt); err != nil {
		return nil, err
	}
	return rel, c.finishPlain(rel)
}

// finishPlain names the columns of a query that does not read itself.
func (c *cte) finishPlain(rel *relation) (err error) {
	if c.SearchClause != nil || c.CycleClause != nil {
		return sqlerr.At(c.Location, sqlerr.SyntaxError, "WITH query is not recursive")
	}
	rel.names, err = c.columnNames(rel.names)
	return err
}

func (c *cte) columnNames(labels []string) ([]string, error) {
	if len(c.Aliascolnames) > len(labels) {
		return nil, sqlerr.At(c.Location, sqlerr.InvalidColumnReference,
			`WITH query "%s" has %d columns available but %d columns specified`, c.Ctename, len(labels), len(c.Aliascolnames))
	}
	return append(parse.Words(c.Aliascolnames), labels[len(c.Aliascolnames):]...), nil
}

func (s *scope) findCTE(name string) *cte {
	for level := s; level != nil; level = level.parent {
		for _, c := range level.ctes {
			if c.Ctename == name {
				return c
			}
		}
	}
	return nil
}

// maxCTEs bounds the height of a plan, which has a level for each query of a WITH that is read.
const maxCTEs = 4000

// readCTE binds one mention of a WITH query in FROM.
func (s *scope) readCTE(c *cte, at int32) (*relation, error) {
	if c.recursion != nil {
		return s.readWorkingTable(c, at)
	}
	if err := c.define(); err != nil {
		return nil, err
	}
	if c.rows.write != nil && len(c.rows.names) == 0 {
		return nil, sqlerr.At(at, sqlerr.FeatureNotSupported, `WITH query "%s" does not have a RETURNING clause`, c.Ctename)
	} else if c.Ctematerialized == pg.CTEMaterialize_CTEMaterializeNever && c.rows.write == nil && !isVolatile(c.rows.node) {
		return c.bind()
	}
	if !c.read {
		s.ctesRead++
	}
	if s.ctesRead > maxCTEs {
		return nil, sqlerr.At(at, sqlerr.StatementTooComplex, "stack depth limit exceeded").WithHint("A statement may read at most %d WITH queries.", maxCTEs)
	}
	c.read = true
	return s.sharedScan(c.shared, c.Ctename, c.rows.columns, c.rows.names), nil
}

func (b *Binder) sharedScan(shared plan.SharedID, name string, from []expr.Column, names []string) *relation {
	scan := &plan.SharedScan{Shared: shared, Name: name}
	for i, column := range from {
		scan.Output, scan.From = append(scan.Output, b.copiedColumn(names[i], column.Ref())), append(scan.From, column.ID)
		b.origins[scan.Output[i].ID] = b.origins[column.ID]
	}
	return &relation{node: scan, columns: slices.Clone(scan.Output), names: names}
}

func isVolatile(root plan.Node) (volatile bool) {
	plan.Walk(root, func(node plan.Node) {
		volatile = volatile || slices.ContainsFunc(node.Exprs(), func(place **expr.Expr) bool { return (*place).IsVolatile() })
	})
	return volatile
}
