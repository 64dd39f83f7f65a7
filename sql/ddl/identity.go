package ddl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

// columnSequence is a sequence that a statement makes for a column.
type columnSequence struct {
	*catalog.Sequence
	column string
}

var serialTypes = map[string]types.Type{
	"smallserial": types.Int2, "serial2": types.Int2, "serial": types.Int4, "serial4": types.Int4, "bigserial": types.Int8, "serial8": types.Int8,
}

// withSequences returns the edits of a table between those that make its new sequences and those that give them to it.
// Each of the two needs the other to exist.
func (b *binder) withSequences(table *catalog.Table, edits ...statement.Step) ([]statement.Step, error) {
	var before, after []statement.Step
	for _, s := range b.sequences {
		place := table.Find(s.column)
		if place < 0 {
			return nil, bind.UndefinedColumn(&table.Header, s.column)
		}
		owned := *s.Sequence
		owned.Table, owned.Column = table.ID, table.Columns[place].ID
		before, after = append(before, create(s.Sequence)), append(after, replace(&owned))
	}
	return slices.Concat(before, edits, after), nil
}

func checkIdentityType(column *catalog.Column) error {
	if !column.Type.IsInteger() || column.Domain != nil {
		return sqlerr.New(sqlerr.InvalidParameterValue, "identity column type must be smallint, integer, or bigint")
	}
	return nil
}

// drawFromSequence has a column draw its default from a sequence of its own, which is like model once the options are applied.
func (b *binder) drawFromSequence(table *catalog.Table, column *catalog.Column, model catalog.Series, options []*pg.Node) (err error) {
	if err := checkIdentityType(column); err != nil {
		return err
	}
	s := &catalog.Sequence{Series: model, Identity: column.Generated.IsIdentity()}
	s.Name = b.freeName(table.Name, []string{column.Name}, "seq")
	if at := slices.IndexFunc(options, isOption("sequence_name")); at >= 0 {
		name, err := b.SplitName(parse.Words(options[at].GetDefElem().Arg.GetList().Items), parse.Nowhere)
		if err != nil {
			return err
		}
		s.Name, options = catalog.Name{Schema: cmp.Or(name.Schema, table.Name.Schema), Name: name.Name}, slices.Delete(slices.Clone(options), at, at+1)
	}
	if at := slices.IndexFunc(options, isOption("as")); at >= 0 {
		return sqlerr.At(parse.Location(options[at]), sqlerr.SyntaxError, "conflicting or redundant options")
	}
	if _, err := b.setSequence(s, column.Type, options); err != nil {
		return err
	}
	if err := b.requireToCreateIn(s.Name.Schema); err != nil {
		return err
	}
	err = b.giveID(&s.Header)
	column.NotNull, column.Default, column.Uses = true, bind.DrawFrom(s.ID), []catalog.ID{s.ID}
	b.sequences = append(b.sequences, columnSequence{s, column.Name})
	return err
}

func isOption(name string) func(*pg.Node) bool {
	return func(node *pg.Node) bool { return node.GetDefElem().Defname == name }
}

// freeName makes up a name for something of a table's, such as orders_id_seq. The longer part is cut until it fits.
func (b *binder) freeName(table catalog.Name, columns []string, label string) catalog.Name {
	for n, suffix := 1, label; ; n, suffix = n+1, label+strconv.Itoa(n) {
		first, second := table.Name, strings.Join(columns, "_")
		for len(first)+len(second)+len(suffix)+2 > bind.MaxNameBytes {
			if len(first) > len(second) {
				first = first[:len(first)-1]
			} else {
				second = second[:len(second)-1]
			}
		}
		name := catalog.Name{Schema: table.Schema, Name: strings.ToValidUTF8(first+"_"+second+"_"+suffix, "")}
		if b.Catalog.Relation(name) == nil && !slices.ContainsFunc(b.sequences, func(s columnSequence) bool { return s.Name == name }) {
			return name
		}
	}
}

func identityKind(when string) catalog.Generated {
	if when == "a" {
		return catalog.IdentityAlways
	}
	return catalog.IdentityByDefault
}

// identitySequence returns nil unless the column is an identity of the table's own.
func (b *binder) identitySequence(table *catalog.Table, column catalog.ColumnID) *catalog.Sequence {
	for _, s := range b.ownedSequences(cmp.Or(table.Parent, table)) {
		if s.Identity && s.Column == column {
			return s
		}
	}
	return nil
}

func (a *alteration) columnError(column *catalog.Column, code sqlerr.Code, problem string) *sqlerr.Error {
	return sqlerr.New(code, `column "%s" of relation "%s" %s`, column.Name, a.table.Name.Name, problem)
}

func (a *alteration) addIdentity(column *catalog.Column, n *pg.Constraint) error {
	switch {
	case !column.NotNull:
		return a.columnError(column, sqlerr.ObjectNotInPrerequisiteState, "must be declared NOT NULL before identity can be added")
	case column.Generated.IsIdentity():
		return a.columnError(column, sqlerr.ObjectNotInPrerequisiteState, "is already an identity column")
	case column.Default != "":
		return a.columnError(column, sqlerr.ObjectNotInPrerequisiteState, "already has a default value")
	}
	column.Generated = identityKind(n.GeneratedWhen)
	return a.drawFromSequence(a.table, column, catalog.Series{}, n.Options)
}

// alterIdentity binds SET GENERATED, the options of the column's sequence, and DROP IDENTITY.
func (a *alteration) alterIdentity(column *catalog.Column, n *pg.AlterTableCmd) error {
	if !column.Generated.IsIdentity() {
		return a.skipIf(n.MissingOk, a.columnError(column, sqlerr.ObjectNotInPrerequisiteState, "is not an identity column"))
	} else if n.Subtype == pg.AlterTableType_AT_DropIdentity {
		column.Generated, column.Default, column.Uses = "", "", nil
		return nil
	}
	options := slices.Clone(n.Def.GetList().Items)
	if at := slices.IndexFunc(options, isOption("generated")); at >= 0 {
		column.Generated = identityKind(string(options[at].GetDefElem().Arg.GetInteger().Ival))
		options = slices.Delete(options, at, at+1)
	}
	return a.changeIdentitySequence(column, options)
}

func (a *alteration) changeIdentitySequence(column *catalog.Column, options []*pg.Node) error {
	if err := checkIdentityType(column); err != nil {
		return err
	}
	sequence := a.identitySequence(a.old, column.ID)
	if sequence == nil {
		return sqlerr.Unsupported("altering an identity whose sequence is not its own yet")
	}
	steps, err := a.changeSequence(sequence, column.Type, options)
	a.after = append(a.after, steps...)
	return err
}
