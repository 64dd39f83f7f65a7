package ddl

import (
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

func (b *binder) createSequence(n *pg.CreateSeqStmt) (*statement.Statement, error) {
	name, err := b.creationName(n.Sequence)
	if err != nil {
		return nil, err
	} else if holder := b.Catalog.Relation(name); holder != nil {
		return statement.New("CREATE SEQUENCE"), b.skipIf(n.IfNotExists && !catalog.IsType(holder), nameTaken("sequence", holder))
	}
	sequence := &catalog.Sequence{Header: catalog.Header{Name: name}}
	restart, err := b.setSequence(sequence, types.Int8, n.Options)
	if err != nil {
		return nil, err
	} else if restart != nil {
		return nil, sqlerr.Unsupported("RESTART in CREATE SEQUENCE").WithHint("Use START.")
	}
	return statement.New("CREATE SEQUENCE", create(sequence)), b.giveID(&sequence.Header)
}

func (b *binder) alterSequence(n *pg.AlterSeqStmt) (*statement.Statement, error) {
	stmt := statement.New("ALTER SEQUENCE")
	relation, err := b.alterable(n.Sequence, pg.ObjectType_OBJECT_SEQUENCE, n.MissingOk)
	if old, found := relation.(*catalog.Sequence); found {
		stmt.Steps, err = b.changeSequence(old, old.Type(), n.Options)
	}
	return stmt, err
}

// changeSequence returns the steps that give a sequence a type and options.
func (b *binder) changeSequence(old *catalog.Sequence, t types.Type, options []*pg.Node) ([]statement.Step, error) {
	changed := *old
	restart, err := b.setSequence(&changed, t, options)
	steps := []statement.Step{replace(&changed)}
	if restart != nil || changed.Series != old.Series {
		steps = append(steps, &statement.Restart{Sequence: old.ID, Value: restart})
	}
	return steps, err
}

// setSequence applies options to a sequence, which is new if it has no type. It has the type t unless they give another.
func (b *binder) setSequence(s *catalog.Sequence, t types.Type, list []*pg.Node) (restart *int64, err error) {
	options, err := parse.ReadOptions(list)
	// numbers has nil for NO MINVALUE, and the like.
	numbers := map[string]*int64{}
	for i := 0; i < len(options) && err == nil; i++ {
		switch option, n := options[i], list[i].GetDefElem(); {
		case slices.ContainsFunc(options[:i], func(earlier parse.Option) bool { return earlier.Name == option.Name }):
			err = sqlerr.At(n.Location, sqlerr.SyntaxError, "conflicting or redundant options")
		case option.Name == "as":
			t, err = b.TypeName(n.Arg.GetTypeName())
		case option.Name == "cycle":
			s.Cycle, err = option.Boolean()
		case option.Name == "owned_by":
			err = b.ownSequence(s, option.Columns)
		case option.Name == "sequence_name":
			err = sqlerr.At(n.Location, sqlerr.SyntaxError, "invalid sequence option SEQUENCE NAME")
		case n.Arg == nil:
			numbers[option.Name] = nil
		default:
			var value types.Value
			value, err = codec.ParseValue(b.Env, types.Int8, option.Value)
			numbers[option.Name] = &value.Int
		}
	}
	if err != nil {
		return nil, err
	} else if !t.IsInteger() {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "sequence type must be smallint, integer, or bigint")
	}
	setSeries(&s.Series, t, numbers)
	restart, restarts := numbers["restart"]
	if restarts && restart == nil {
		restart = &s.Start
	}
	return restart, checkSeries(&s.Series)
}

func greatestOf(t types.Type) int64 { return math.MaxInt64 >> (64 - 8*t.Kind.Info().Size) }

// setSeries gives a number its default if the series is new, or the number is there and nil.
func setSeries(s *catalog.Series, t types.Type, numbers map[string]*int64) {
	isNew, greatest := s.TypeOID == 0, greatestOf(t)
	if !isNew && s.Max == greatestOf(s.Type()) {
		s.Max = greatest
	}
	if !isNew && s.Min == ^greatestOf(s.Type()) {
		s.Min = ^greatest
	}
	s.TypeOID = t.OID()
	set := func(name string, number *int64, ascending, descending int64) {
		switch value, given := numbers[name]; {
		case value != nil:
			*number = *value
		case (given || isNew) && s.Increment < 0:
			*number = descending
		case given || isNew:
			*number = ascending
		}
	}
	set("increment", &s.Increment, 1, 1)
	set("cache", &s.Cache, 1, 1)
	set("maxvalue", &s.Max, greatest, -1)
	set("minvalue", &s.Min, 1, ^greatest)
	set("start", &s.Start, s.Min, s.Max)
}

func checkSeries(s *catalog.Series) error {
	invalid := func(format string, args ...any) error {
		return sqlerr.New(sqlerr.InvalidParameterValue, format, args...)
	}
	switch greatest := greatestOf(s.Type()); {
	case s.Increment == 0:
		return invalid("INCREMENT must not be zero")
	case s.Max > greatest || s.Max < ^greatest:
		return invalid("MAXVALUE (%d) is out of range for sequence data type %s", s.Max, s.Type())
	case s.Min > greatest || s.Min < ^greatest:
		return invalid("MINVALUE (%d) is out of range for sequence data type %s", s.Min, s.Type())
	case s.Min >= s.Max:
		return invalid("MINVALUE (%d) must be less than MAXVALUE (%d)", s.Min, s.Max)
	case s.Start < s.Min:
		return invalid("START value (%d) cannot be less than MINVALUE (%d)", s.Start, s.Min)
	case s.Start > s.Max:
		return invalid("START value (%d) cannot be greater than MAXVALUE (%d)", s.Start, s.Max)
	case s.Cache <= 0:
		return invalid("CACHE (%d) must be greater than zero", s.Cache)
	}
	return nil
}

// ownSequence binds OWNED BY.
func (b *binder) ownSequence(s *catalog.Sequence, path []string) error {
	switch {
	case s.Identity:
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot change ownership of identity sequence")
	case len(path) == 1 && path[0] != "none":
		return sqlerr.New(sqlerr.SyntaxError, "invalid OWNED BY option").WithHint("Specify OWNED BY table.column or OWNED BY NONE.")
	case len(path) == 1:
		s.Table, s.Column = 0, 0
		return nil
	}
	name, err := b.SplitName(path[:len(path)-1], parse.Nowhere)
	if err != nil {
		return err
	}
	table, err := b.ownedTable(rangeVar(name))
	if err != nil {
		return err
	}
	place := table.Find(path[len(path)-1])
	if table.Name.Schema != s.Name.Schema {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "sequence must be in same schema as table it is linked to")
	} else if place < 0 {
		return bind.UndefinedColumn(&table.Header, path[len(path)-1])
	}
	s.Table, s.Column = table.ID, table.Columns[place].ID
	return nil
}

// ownedSequences returns those of a table's columns.
func (b *binder) ownedSequences(table *catalog.Table) (owned []*catalog.Sequence) {
	for _, relation := range b.Catalog.Attached(table.ID) {
		if sequence, ok := relation.(*catalog.Sequence); ok {
			owned = append(owned, sequence)
		}
	}
	return owned
}
