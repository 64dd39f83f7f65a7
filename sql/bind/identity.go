package bind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// A serial or identity column has a sequence made for it, which must exist before its default
// can be bound. So a statement that has one is bound twice: to find the sequences, and to use them.

// columnSequence is a sequence that a statement makes for a column.
type columnSequence struct {
	*catalog.Sequence
	table  catalog.Name
	column string
}

var serialTypes = map[string]types.Type{
	"smallserial": types.Int2, "serial2": types.Int2, "serial": types.Int4, "serial4": types.Int4, "bigserial": types.Int8, "serial8": types.Int8,
}

// withSequences binds a statement that may define such columns.
func (b *binder) withSequences(tag string, bind func(*binder) (Statement, error)) (Statement, error) {
	if stmt, err := bind(b); err != nil || len(b.sequences) == 0 {
		return stmt, err
	}
	create := &Create{Tag: tag}
	for _, s := range b.sequences {
		create.Relations = append(create.Relations, s.Sequence)
	}
	own := func(ctx Context) (Statement, error) {
		alter := &Alter{Tag: tag}
		for _, s := range b.sequences {
			owned, table := *ctx.Catalog.Relation(s.Name).(*catalog.Sequence), ctx.Catalog.Relation(s.table).Describe()
			place := columnPosition(table.Columns, s.column)
			if place < 0 {
				return nil, undefinedColumnOf(table, s.column)
			}
			owned.Table, owned.Column = table.ID, table.Columns[place].ID
			alter.Relations = append(alter.Relations, &owned)
		}
		return alter, nil
	}
	return &Steps{Tag: tag, First: create, Next: func(ctx Context) (Statement, error) {
		ctx.Notify = nil
		again := newBinder(b.stmt, ctx)
		again.sequences, again.sequencesExist = b.sequences, true
		stmt, err := bind(again)
		return &Steps{Tag: tag, First: stmt, Next: own}, err
	}}, nil
}

// drawFromSequence has a column draw its default from a sequence of its own, which is like model once the options are applied.
func (b *binder) drawFromSequence(table *catalog.Table, column *catalog.Column, model catalog.Series, options []*pg.Node) (err error) {
	if !column.Type.IsInteger() {
		return sqlerr.New(sqlerr.InvalidParameterValue, "identity column type must be smallint, integer, or bigint")
	}
	if column.NotNull = true; b.sequencesExist {
		made := b.Catalog.Relation(b.sequences[0].Name).Describe()
		column.Default = "nextval(" + text.QuoteLiteral(qualified(made.Name)) + "::regclass)"
		column.Uses, b.sequences = []catalog.ID{made.ID}, b.sequences[1:]
		return nil
	}
	s := &catalog.Sequence{Series: model, Identity: column.Generation.IsIdentity()}
	s.Name = b.freeName(table.Name, []string{column.Name}, "seq")
	if at := slices.IndexFunc(options, isOption("sequence_name")); at >= 0 {
		name, err := b.splitName(words(options[at].GetDefElem().Arg.GetList().Items), nowhere)
		if err != nil {
			return err
		}
		s.Name, options = catalog.Name{Schema: cmp.Or(name.Schema, table.Name.Schema), Name: name.Name}, slices.Delete(slices.Clone(options), at, at+1)
	}
	if at := slices.IndexFunc(options, isOption("as")); at >= 0 {
		return errorAt(location(options[at]), sqlerr.SyntaxError, "conflicting or redundant options")
	}
	_, err = b.setSequence(s, column.Type, options)
	b.sequences = append(b.sequences, columnSequence{s, table.Name, column.Name})
	return cmp.Or(err, b.requireOnSchema(access.Create, s.Name.Schema))
}

func isOption(name string) func(*pg.Node) bool {
	return func(node *pg.Node) bool { return node.GetDefElem().Defname == name }
}

// freeName makes up a name for something of a table's, such as orders_id_seq. The longer part is cut until it fits.
func (b *binder) freeName(table catalog.Name, columns []string, label string) catalog.Name {
	for n, suffix := 1, label; ; n, suffix = n+1, label+strconv.Itoa(n) {
		first, second := table.Name, strings.Join(columns, "_")
		for len(first)+len(second)+len(suffix)+2 > maxNameBytes {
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

func identityGeneration(when string) catalog.Generation {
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
	case column.Generation.IsIdentity():
		return a.columnError(column, sqlerr.ObjectNotInPrerequisiteState, "is already an identity column")
	case column.Default != "":
		return a.columnError(column, sqlerr.ObjectNotInPrerequisiteState, "already has a default value")
	}
	column.Generation = identityGeneration(n.GeneratedWhen)
	return a.drawFromSequence(a.table, column, catalog.Series{}, n.Options)
}

// alterIdentity binds SET GENERATED, the options of the column's sequence, and DROP IDENTITY.
func (a *alteration) alterIdentity(column *catalog.Column, n *pg.AlterTableCmd) error {
	if !column.Generation.IsIdentity() {
		return a.skipIf(n.MissingOk, a.columnError(column, sqlerr.ObjectNotInPrerequisiteState, "is not an identity column"))
	} else if n.Subtype == pg.AlterTableType_AT_DropIdentity {
		column.Generation, column.Default, column.Uses = "", "", nil
		return nil
	}
	options := slices.Clone(n.Def.GetList().Items)
	if at := slices.IndexFunc(options, isOption("generated")); at >= 0 {
		column.Generation = identityGeneration(string(options[at].GetDefElem().Arg.GetInteger().Ival))
		options = slices.Delete(options, at, at+1)
	}
	return a.changeIdentitySequence(column, options)
}

func (a *alteration) changeIdentitySequence(column *catalog.Column, options []*pg.Node) error {
	if !column.Type.IsInteger() {
		return sqlerr.New(sqlerr.InvalidParameterValue, "identity column type must be smallint, integer, or bigint")
	}
	sequence := a.identitySequence(a.old, column.ID)
	if sequence == nil {
		return sqlerr.Unsupported("altering an identity whose sequence is not its own yet")
	}
	return a.changeSequence(a.result, sequence, column.Type, options)
}
