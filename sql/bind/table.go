package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

func (b *binder) createTable(n *pg.CreateStmt) (Statement, error) {
	switch {
	case len(n.InhRelations) > 0 && n.Partbound == nil:
		return nil, sqlerr.Unsupported("table inheritance")
	case n.OfTypename != nil:
		return nil, sqlerr.Unsupported("CREATE TABLE OF a type")
	}
	into := &pg.IntoClause{Rel: n.Relation, OnCommit: n.Oncommit, TableSpaceName: n.Tablespacename, AccessMethod: n.AccessMethod}
	table, err := b.newTable(into, n.IfNotExists)
	if err != nil || table == nil {
		return &Nothing{Tag: "CREATE TABLE"}, err
	} else if n.Partbound != nil {
		return b.createPartition(n, table.Name)
	}
	var constraints []*pg.Constraint
	for _, element := range n.TableElts {
		switch element := element.Node.(type) {
		case *pg.Node_ColumnDef:
			err = b.addColumn(table, element.ColumnDef, &constraints)
		case *pg.Node_TableLikeClause:
			err = b.addColumnsLike(table, element.TableLikeClause)
		case *pg.Node_Constraint:
			constraints = append(constraints, element.Constraint)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := numberColumns(table.Columns); err != nil {
		return nil, err
	}
	if err := b.layOut(table, n.Partspec, n.Options); err != nil {
		return nil, err
	}
	return &CreateTable{Tag: "CREATE TABLE", Table: table, OnCommit: onCommit[into.OnCommit]}, b.constrain(table, constraints)
}

var onCommit = map[pg.OnCommitAction]OnCommit{pg.OnCommitAction_ONCOMMIT_DELETE_ROWS: DeleteRows, pg.OnCommitAction_ONCOMMIT_DROP: DropTable}

// newTable returns a table without columns, or nil if it exists and that is tolerated.
func (b *binder) newTable(into *pg.IntoClause, ifNotExists bool) (*catalog.Table, error) {
	name, err := b.creationName(into.Rel)
	switch exists := err == nil && b.Catalog.Relation(name) != nil; {
	case err != nil:
		return nil, err
	case exists && ifNotExists && !isEnum(b.Catalog.Relation(name)):
		b.notify(Notice, sqlerr.DuplicateTable, `relation "%s" already exists, skipping`, name.Name)
		return nil, nil
	case exists:
		return nil, nameTaken("table", b.Catalog.Relation(name))
	case into.OnCommit > pg.OnCommitAction_ONCOMMIT_NOOP && name.Schema != catalog.TempSchema:
		return nil, sqlerr.New(sqlerr.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables")
	case into.TableSpaceName != "" && into.TableSpaceName != "pg_default":
		return nil, sqlerr.Unsupported("TABLESPACE")
	case into.AccessMethod != "" && into.AccessMethod != "heap":
		return nil, sqlerr.Unsupported(`access method "%s"`, into.AccessMethod)
	}
	return &catalog.Table{Header: catalog.Header{Name: name}}, nil
}

func duplicateRelation(name catalog.Name) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists`, name.Name)
}

// nameTaken returns the error of giving something, of which noun is the catalog.Noun, the name that holder has.
// In PostgreSQL a type may have that of a sequence or an index, which the store has no way to tell apart.
func nameTaken(noun string, holder catalog.Relation) *sqlerr.Error {
	name, other := holder.Describe().Name, catalog.Noun(holder)
	switch {
	case noun == "type" && (other == "sequence" || other == "index"), noun == "index" && other == "type":
		return sqlerr.Unsupported(`giving a type the same name, "%s", as a sequence or an index`, name.Name)
	case noun == "type" || other == "type":
		return sqlerr.New(sqlerr.DuplicateObject, `type "%s" already exists`, name.Name)
	}
	return duplicateRelation(name)
}

// addColumnsLike copies another relation's columns, and on request its checks and keys.
func (b *binder) addColumnsLike(table *catalog.Table, n *pg.TableLikeClause) error {
	const includingComments, includingConstraints, includingDefaults = 1 << 0, 1 << 2, 1 << 3
	const includingGenerated, includingIdentity, includingIndexes = 1 << 4, 1 << 5, 1 << 6
	model, err := b.lookupRelation(n.Relation)
	if err != nil {
		return err
	}
	b.need(access.Select, model)
	first := len(table.Columns)
	for _, column := range model.Describe().Columns {
		wanted := uint32(includingDefaults)
		if isComputed(column) {
			wanted = includingGenerated
		} else if column.Generation.IsIdentity() {
			wanted = includingIdentity
		}
		if column.Fill = nil; n.Options&wanted == 0 {
			column.Default, column.Uses, column.Generation = "", nil, ""
		}
		if column.Generation.IsIdentity() {
			var series catalog.Series
			if sequence := b.identitySequence(model.(*catalog.Table), column.ID); sequence != nil {
				series = sequence.Series
			}
			if err := b.drawFromSequence(table, &column, series, nil); err != nil {
				return err
			}
		}
		if n.Options&includingComments == 0 {
			column.Comment = ""
		}
		column.ID = catalog.ColumnID(len(table.Columns) + 1)
		table.Columns = append(table.Columns, column)
	}
	if model, isTable := model.(*catalog.Table); isTable {
		for _, c := range model.Constraints {
			c.Columns, c.Unverified = slices.Clone(c.Columns), false
			for i, id := range c.Columns {
				c.Columns[i] = catalog.ColumnID(first + columnWithID(model.Columns, id) + 1)
			}
			if c.Kind == catalog.Check && n.Options&includingConstraints != 0 {
				table.Constraints = append(table.Constraints, c)
			} else if (c.Kind == catalog.Unique || c.Kind == catalog.PrimaryKey) && n.Options&includingIndexes != 0 {
				c.Name = constraintName(table, c)
				table.Constraints = append(table.Constraints, c)
			}
		}
	}
	return nil
}

func (b *binder) createTableAs(n *pg.CreateTableAsStmt) (Statement, error) {
	switch {
	case n.Objtype == pg.ObjectType_OBJECT_MATVIEW:
		return b.createMaterialized(n)
	case n.Query.GetSelectStmt() == nil:
		return nil, sqlerr.Unsupported("CREATE TABLE AS EXECUTE")
	}
	return b.tableFromQuery(n.Into, n.Query.GetSelectStmt(), n.IfNotExists)
}

// splitInto returns the INTO of a query's first SELECT, if it has one, and the query without it.
func splitInto(stmt *pg.SelectStmt) (*pg.IntoClause, *pg.SelectStmt) {
	if firstSelect(stmt).IntoClause == nil {
		return nil, stmt
	}
	stmt = proto.CloneOf(stmt)
	into := firstSelect(stmt).IntoClause
	firstSelect(stmt).IntoClause = nil
	return into, stmt
}

func firstSelect(stmt *pg.SelectStmt) *pg.SelectStmt {
	for stmt.Larg != nil {
		stmt = stmt.Larg
	}
	return stmt
}

func (b *binder) tableFromQuery(into *pg.IntoClause, stmt *pg.SelectStmt, ifNotExists bool) (Statement, error) {
	b.neverRuns = into.SkipData
	rows, err := b.plan(stmt)
	if err != nil {
		return nil, err
	}
	table, err := b.newTable(into, ifNotExists)
	if err != nil || table == nil {
		return &Nothing{Tag: "CREATE TABLE AS"}, err
	}
	if len(into.ColNames) > len(rows.Names) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "too many column names were specified")
	}
	if table.Columns, err = b.resultColumns(rows, into.ColNames); err != nil {
		return nil, err
	} else if into.SkipData {
		rows = nil
	}
	return &CreateTable{Tag: "CREATE TABLE AS", Table: table, Rows: rows, OnCommit: onCommit[into.OnCommit]}, b.layOut(table, b.stmt.Clauses.PartitionBy, into.Options)
}

// resultColumns returns the columns of a relation that is made from a query. Aliases name the first ones.
func (b *binder) resultColumns(query *plan.Query, aliases []*pg.Node) ([]catalog.Column, error) {
	names := append(words(aliases), query.Names[len(aliases):]...)
	columns := make([]catalog.Column, len(names))
	for i, column := range query.Root.Columns() {
		if m := b.modelOf(column.Ref()); m != nil && m.name != "" {
			return nil, sqlerr.Unsupported("a column of a table's row type").WithHint("Convert it with to_jsonb, or expand it with .*")
		}
		columns[i] = catalog.Column{Name: names[i], Type: column.Type}
	}
	return columns, numberColumns(columns)
}
