package ddl

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

func (b *binder) createTable(n *pg.CreateStmt) (*statement.Statement, error) {
	if len(n.InhRelations) > 0 && n.Partbound == nil {
		return nil, sqlerr.Unsupported("table inheritance")
	}
	into := &pg.IntoClause{Rel: n.Relation, OnCommit: n.Oncommit, TableSpaceName: n.Tablespacename, AccessMethod: n.AccessMethod}
	table, err := b.newTable(into, n.IfNotExists)
	if err != nil || table == nil {
		return statement.New("CREATE TABLE"), err
	} else if n.Partbound != nil {
		return b.createPartition(n, table.Name)
	}
	if err := b.giveID(&table.Header); err != nil {
		return nil, err
	}
	elements, err := b.typedElements(table, n)
	if err != nil {
		return nil, err
	}
	var constraints []*pg.Constraint
	for _, element := range elements {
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
	if err := b.constrain(table, constraints); err != nil {
		return nil, err
	}
	steps, err := b.withSequences(table, &statement.Create{Relation: table, OnCommit: onCommitOf(table, into.OnCommit)})
	return statement.New("CREATE TABLE", steps...), err
}

var onCommit = map[pg.OnCommitAction]statement.OnCommit{
	pg.OnCommitAction_ONCOMMIT_DELETE_ROWS: statement.DeleteRows, pg.OnCommitAction_ONCOMMIT_DROP: statement.DropTable,
}

// onCommitOf leaves the rows of a partitioned table to the choices of its partitions.
func onCommitOf(table *catalog.Table, written pg.OnCommitAction) statement.OnCommit {
	if table.Partitioning.Strategy != catalog.Unpartitioned && onCommit[written] == statement.DeleteRows {
		return statement.KeepRows
	}
	return onCommit[written]
}

// newTable returns a table without columns, or nil if it exists and that is tolerated.
func (b *binder) newTable(into *pg.IntoClause, ifNotExists bool) (*catalog.Table, error) {
	name, err := b.creationName(into.Rel)
	switch exists := err == nil && b.Catalog.Relation(name) != nil; {
	case err != nil:
		return nil, err
	case exists && ifNotExists && catalog.IsRelation(b.Catalog.Relation(name)):
		b.Notify(bind.Notice, sqlerr.DuplicateTable, `relation "%s" already exists, skipping`, name.Name)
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
	case noun != "type" && catalog.IsRelation(holder):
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
	model, err := b.LookupRelation(n.Relation)
	if catalog.IsType(model) {
		err = cmp.Or(err, b.requireOn(access.Usage, model))
	} else if err == nil {
		err = b.requireOn(access.Select, model)
	}
	if err != nil {
		return err
	}
	first := len(table.Columns)
	renumbered := func(ids []catalog.ColumnID) (own []catalog.ColumnID) {
		for _, id := range ids {
			own = append(own, catalog.ColumnID(first+model.Describe().Position(id)+1))
		}
		return own
	}
	for _, column := range model.Describe().Columns {
		wanted := uint32(includingDefaults)
		if column.IsComputed() {
			wanted = includingGenerated
		} else if column.Generated.IsIdentity() {
			wanted = includingIdentity
		}
		column.Fill, column.Reads = nil, renumbered(column.Reads)
		if n.Options&wanted == 0 {
			column.Default, column.Uses, column.Reads, column.Generated = "", nil, nil, ""
		}
		if column.Generated.IsIdentity() {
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
			c.Columns, c.Included, c.Unverified, c.Valid = renumbered(c.Columns), renumbered(c.Included), false, c.IsEnforcedKey()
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
