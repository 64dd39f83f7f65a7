package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// scope is one level of a query: the names that it adds, and what it has gathered so far.
type scope struct {
	*Binder
	parent *scope
	// number is greater than that of every enclosing scope.
	number int
	ctes   []*cte
	// visible is what a column reference can name now, and declared all that FROM has named.
	visible, declared []*source
	// lateral is what stands to the left of the FROM item being bound.
	lateral    []*source
	clause     clause
	aggregates []*deferred
	// directArgs are those of ordered-set aggregates, which must not vary within a group.
	directArgs []*expr.Expr
	windows    map[string]*window
	// matched lists the columns that whole-row references have added to outer joins.
	matched []expr.Column
	defined definedCall
	// where is the syntax of WHERE, which is bound after FROM but can spare it opening files.
	where *pg.Node
	// recursion is set when FROM reads the previous round of a recursive query.
	recursion *recursion
	// action, in the RETURNING of a MERGE, is the name of the command that each row has had.
	action *expr.Expr
}

// source is an item of FROM, as names see it.
type source struct {
	// schema is set for a relation without an alias; name is empty for a join without one.
	schema, name string
	fields       []field
	// row has a field for each column that a relation of the catalog has now. A stored query may know fewer.
	row []field
	// knownAs is the name that the query gives it. When that is stored or spelled, name may become another.
	knownAs        string
	renamesColumns bool
	// stored is the relation of the catalog that it is, if it is one.
	stored catalog.Relation
	address
	// node is the plan of a relation, a subquery or a WITH query.
	node plan.Node
	// rowType, unless nil, returns the composite type of its whole row, whose fields no alias renames.
	rowType func() types.Type
	// scalar marks a function of one plain column, for which the source's name also stands.
	scalar bool
	// padding is the innermost outer join that may fill it with nulls, if there is one.
	padding *padding
	// isJoin marks the alias of a join, and isUsing that of its USING, which stands for ROW() of the columns.
	isJoin, isUsing bool
	// merged hides the fields from unqualified names, because a join's source has taken them over.
	merged bool
	// outOfReach is set while binding the right side of a RIGHT or FULL join, of which this is the left.
	outOfReach bool
	index      fieldIndex
}

// field is a column of a source.
type field struct {
	// table names the source that first gave it.
	table, name string
	value       *expr.Expr
	// of, unless nil, is the relation whose column it is.
	of     *source
	column catalog.ColumnID
	// hidden keeps it out of a star.
	hidden bool
}

// clause is a place where expressions stand, and what it admits.
type clause struct {
	name                      string
	aggregates, windows, sets bool
	noSubqueries              bool
}

var (
	inSelectList       = clause{name: "SELECT", aggregates: true, windows: true, sets: true}
	inHaving           = clause{name: "HAVING", aggregates: true}
	inWindowDefinition = clause{name: "window definitions", aggregates: true, sets: true}
	inGroupBy          = clause{name: "GROUP BY", sets: true}
	inFromFunction     = clause{name: "functions in FROM", sets: true}
	inFrom             = clause{name: "FROM clause of their own query level"}
	inJoinCondition    = clause{name: "JOIN conditions"}
	inWhere            = clause{name: "WHERE"}
	inFilter           = clause{name: "FILTER"}
	inValues           = clause{name: "VALUES"}
	inInsertedRow      = clause{name: "VALUES", sets: true}
	inDefault          = clause{name: "DEFAULT expressions", noSubqueries: true}
	inCheck            = clause{name: "check constraints", noSubqueries: true}
	inTransform        = clause{name: "transform expressions", noSubqueries: true}
	inMergeWhen        = clause{name: "MERGE WHEN conditions"}
	inReturning        = clause{name: "RETURNING"}
	inUpdate           = clause{name: "UPDATE"}
	inExecute          = clause{name: "EXECUTE parameters", noSubqueries: true}
	inCopyWhere        = clause{name: "COPY FROM WHERE conditions", noSubqueries: true}
)

func (b *Binder) newScope(parent *scope) *scope {
	b.scopes++
	return &scope{Binder: b, parent: parent, number: b.scopes}
}

// enter moves to another clause, and returns the way back.
func (s *scope) enter(c clause) (leave func()) {
	previous := s.clause
	s.clause = c
	return func() { s.clause = previous }
}

// isOuter reports whether a column belongs to an enclosing query.
func (s *scope) isOuter(id expr.ColumnID) bool {
	owner := s.owners[id]
	return owner != nil && owner.number < s.number
}

// newSource gives names to columns, the first of them by the alias if there is one.
func (s *scope) newSource(name string, alias *pg.Alias, names []string, columns []expr.Column) (*source, error) {
	src := &source{name: name, fields: make([]field, len(names))}
	for i, name := range names {
		s.owners[columns[i].ID] = s
		src.fields[i] = field{table: src.name, name: name, value: columns[i].Ref()}
	}
	s.declare(src)
	return src, src.rename(alias, "table")
}

func (s *scope) declare(src *source) {
	s.declared = append(s.declared, src)
	if s.resolution != nil {
		s.resolution.sources = append(s.resolution.sources, src)
	}
}

func (src *source) rename(alias *pg.Alias, what string) error {
	if alias == nil {
		return nil
	}
	if len(alias.Colnames) > len(src.fields) {
		return sqlerr.New(sqlerr.InvalidColumnReference, `%s "%s" has %d columns available but %d columns specified`,
			what, alias.Aliasname, len(src.fields), len(alias.Colnames))
	}
	src.name = alias.Aliasname
	for i := range src.fields {
		src.fields[i].table = src.name
	}
	for i, name := range parse.Words(alias.Colnames) {
		src.fields[i].name = name
	}
	return nil
}

// checkDistinctNames refuses two sources that no qualified name could tell apart.
func checkDistinctNames(left, right []*source) error {
	for _, b := range right {
		for _, a := range left {
			if a.name == b.name && a.name != "" && (a.schema == b.schema || a.schema == "" || b.schema == "") {
				return sqlerr.New(sqlerr.DuplicateAlias, `table name "%s" specified more than once`, a.name)
			}
		}
	}
	return nil
}

// findField returns the one field of the sources that has the name, or nil.
func findField(sources []*source, name string, qualified bool, at int32) (found *field, err error) {
	for _, src := range sources {
		if src.merged && !qualified {
			continue
		}
		from, to := src.index.narrow(src.fields, name)
		for i := from; i < to; i++ {
			switch {
			case src.fields[i].name != name:
			case found != nil:
				return nil, sqlerr.At(at, sqlerr.AmbiguousColumn, `column reference "%s" is ambiguous`, name)
			case src.outOfReach:
				return nil, outOfReach(src, at)
			default:
				found = &src.fields[i]
			}
		}
	}
	return found, nil
}

func outOfReach(src *source, at int32) error {
	return sqlerr.At(at, sqlerr.InvalidColumnReference, `invalid reference to FROM-clause entry for table "%s"`, src.name).
		WithDetail("The combining JOIN type must be INNER or LEFT for a LATERAL reference.")
}

// lookupField finds an unqualified name in the innermost scope that has it.
func (s *scope) lookupField(name string, at int32) (*field, error) {
	for level := s; level != nil; level = level.parent {
		if found, err := findField(level.visible, name, false, at); found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}

// lookupSource finds the source that [[database.]schema.]table names.
func (s *scope) lookupSource(path []string, at int32) (*source, error) {
	name, err := s.SplitName(path, at)
	if err != nil {
		return nil, err
	}
	for level := s; level != nil; level = level.parent {
		var found *source
		for _, src := range level.visible {
			switch {
			case src.name != name.Name || name.Schema != "" && src.schema != name.Schema:
			case found != nil:
				return nil, sqlerr.At(at, sqlerr.AmbiguousAlias, `table reference "%s" is ambiguous`, name.Name)
			case src.outOfReach:
				return nil, outOfReach(src, at)
			default:
				found = src
			}
		}
		if found != nil {
			return found, nil
		}
	}
	return nil, s.missingSource(name.Name, at)
}

func (s *scope) missingSource(name string, at int32) error {
	for level := s; level != nil; level = level.parent {
		if slices.ContainsFunc(level.declared, func(src *source) bool { return src.name == name }) {
			return sqlerr.At(at, sqlerr.UndefinedTable, `invalid reference to FROM-clause entry for table "%s"`, name).
				WithDetail(`There is an entry for table "%s", but it cannot be referenced from this part of the query.`, name)
		}
	}
	return sqlerr.At(at, sqlerr.UndefinedTable, `missing FROM-clause entry for table "%s"`, name)
}

func (s *scope) columnRef(ref *pg.ColumnRef) (*expr.Expr, error) {
	path, at := parse.Words(ref.Fields), ref.Location
	qualifier, name := path[:len(path)-1], path[len(path)-1]
	if len(qualifier) == 0 {
		return s.bareName(ref)
	}
	src, err := s.lookupSource(qualifier, at)
	if err != nil {
		return nil, err
	}
	s.noteReference(ref, src, 0)
	if parse.IsStar(ref) {
		return s.wholeRow(src, at), nil
	} else if found, _ := findField([]*source{src}, name, true, at); found != nil && found.of == src {
		s.noteReference(ref, src, found.column)
	}
	if found, err := s.columnOf(src, name, at); found != nil || err != nil {
		return found, err
	}
	if call, err := s.postfixCall(name, s.wholeRow(src, at), at); call != nil || err != nil {
		return call, err
	}
	return nil, s.missingColumn(strings.Join(path[len(path)-2:], "."), name, at)
}

// columnOf binds source.name, or returns nil if the source has no such column.
func (b *Binder) columnOf(src *source, name string, at int32) (*expr.Expr, error) {
	switch found, err := findField([]*source{src}, name, true, at); {
	case err != nil:
		return nil, err
	case found != nil:
		return b.use(found.value), nil
	case isSystemColumn(src, name):
		return b.systemColumn(src, name, at)
	}
	return nil, nil
}

// bareName binds a column or, failing that, a source's whole row.
func (s *scope) bareName(ref *pg.ColumnRef) (*expr.Expr, error) {
	name, at := parse.LastWord(ref.Fields), ref.Location
	found, err := s.lookupField(name, at)
	if err != nil {
		return nil, err
	} else if found != nil {
		s.noteReference(ref, found.of, found.column)
		return s.use(found.value), nil
	}
	if src, err := s.lookupSource([]string{name}, at); err == nil {
		s.noteReference(ref, src, 0)
		return s.wholeRow(src, at), nil
	} else if !sqlerr.Is(err, sqlerr.UndefinedTable) {
		return nil, err
	}
	stored := slices.DeleteFunc(slices.Clone(s.visible), func(src *source) bool { return src.stored == nil || src.merged })
	if len(stored) == 1 && isSystemColumn(stored[0], name) {
		return s.systemColumn(stored[0], name, at)
	} else if name == tableOID && s.clause.noSubqueries && len(s.visible) == 1 {
		return nil, sqlerr.Unsupported("tableoid in a table's definition").At(at)
	}
	return nil, s.missingColumn(name, name, at)
}

// missingColumn is the error of a name that no source in sight has. As in PostgreSQL, it is ambiguous if one out of sight has it twice.
func (s *scope) missingColumn(written, name string, at int32) error {
	for level := s; level != nil; level = level.parent {
		for _, src := range level.declared {
			if _, err := findField([]*source{src}, name, true, at); !src.isJoin && sqlerr.Is(err, sqlerr.AmbiguousColumn) {
				return err
			}
		}
	}
	if written == name {
		written = `"` + name + `"`
	}
	return sqlerr.At(at, sqlerr.UndefinedColumn, "column %s does not exist", written)
}

// tableOID is a system column, as are ctid and xmax.
const tableOID = "tableoid"

func isSystemColumn(src *source, name string) bool {
	_, isView := src.stored.(*catalog.View)
	return src.stored != nil && !isView && IsSystemColumn(name)
}

func (b *Binder) systemColumn(src *source, name string, at int32) (*expr.Expr, error) {
	b.mentionSystemColumn(src, name)
	if name == "ctid" {
		return b.rowAddress(src, at)
	} else if name == "xmax" {
		return b.deleter(src), nil
	} else if _, computed := src.stored.(*catalog.Virtual); computed && name == "xmin" {
		// Tools look at it for what may have changed, and any of a computed relation's rows may have at each commit.
		return b.unlessPadded(src, expr.Int(types.XID, int64(max(uint32(b.Env.Generation), 1)))), nil
	} else if name != tableOID {
		return nil, sqlerr.Unsupported("the system column %s", name).At(at)
	}
	if table, ok := src.stored.(*catalog.Table); ok && table.Partitioning.Strategy != catalog.Unpartitioned {
		id, err := b.partitionOf(src, table)
		if err != nil {
			return nil, err
		}
		return b.unlessPadded(src, id), nil
	}
	return b.unlessPadded(src, expr.Int(types.OID, int64(src.stored.Describe().ID))), nil
}

// starFields returns what * or table.* stands for.
func (s *scope) starFields(ref *pg.ColumnRef) ([]field, error) {
	if qualifier := parse.Words(ref.Fields[:len(ref.Fields)-1]); len(qualifier) > 0 {
		src, err := s.lookupSource(qualifier, ref.Location)
		if err != nil {
			return nil, err
		}
		return shown(src.fields), nil
	}
	if len(s.visible) == 0 {
		return nil, sqlerr.At(ref.Location, sqlerr.SyntaxError, "SELECT * with no tables specified is not valid")
	}
	return shown(unqualifiedFields(s.visible)), nil
}

func shown(fields []field) []field {
	return slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return f.hidden })
}

func unqualifiedFields(sources []*source) (fields []field) {
	for _, src := range sources {
		if !src.merged {
			fields = append(fields, src.fields...)
		}
	}
	return fields
}
