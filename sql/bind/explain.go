package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

func (b *Binder) explain(n *pg.ExplainStmt) (*statement.Statement, error) {
	options, generic, err := explainOptions(n.Options)
	if err != nil {
		return nil, err
	}
	stmt, err := b.statement(n.Query)
	if generic && (len(b.ParamTypes) > 0 || sqlerr.Is(err, sqlerr.UndefinedParameter)) {
		return nil, sqlerr.Unsupported("a generic plan of a statement with parameters").
			WithHint("Each execution is planned for its own values. Use EXPLAIN EXECUTE.")
	} else if err != nil {
		return nil, err
	}
	return stmt.Explained(options), nil
}

// explainOptions returns the options, and whether it asks for a generic plan.
func explainOptions(list []*pg.Node) (e *statement.Explain, generic bool, err error) {
	options, err := parse.ReadOptions(list)
	if err != nil {
		return nil, false, err
	}
	e = &statement.Explain{Options: explain.Options{Costs: true}}
	switches := map[string]*bool{
		"analyze": &e.Analyze, "verbose": &e.Verbose, "costs": &e.Costs, "settings": &e.Settings, "generic_plan": &generic,
		"buffers": &e.Buffers, "wal": &e.WAL, "timing": &e.Timing, "summary": &e.Summary, "memory": &e.Memory,
	}
	for i, option := range options {
		bare := list[i].GetDefElem().Arg == nil
		switch place := switches[option.Name]; {
		case place != nil:
			*place, err = option.Boolean()
		case option.Name == "serialize":
			e.Serialize, err = serializeFormat(option.Value, bare)
		case option.Name == "format":
			e.JSON, err = isJSONFormat(option.Value, bare)
		default:
			err = sqlerr.New(sqlerr.SyntaxError, `unrecognized EXPLAIN option "%s"`, option.Name)
		}
		if err != nil {
			return nil, false, sqlerr.From(err).At(parse.Location(list[i]))
		}
	}
	for _, name := range []string{"timing", "summary"} {
		if !slices.ContainsFunc(options, func(option parse.Option) bool { return option.Name == name }) {
			*switches[name] = e.Analyze
		}
	}
	const needsAnalyze = "EXPLAIN option %s requires ANALYZE"
	switch {
	case e.Analyze && generic:
		err = sqlerr.New(sqlerr.InvalidParameterValue, "EXPLAIN options ANALYZE and GENERIC_PLAN cannot be used together")
	case e.Analyze:
	case e.WAL:
		err = sqlerr.New(sqlerr.InvalidParameterValue, needsAnalyze, "WAL")
	case e.Timing:
		err = sqlerr.New(sqlerr.InvalidParameterValue, needsAnalyze, "TIMING")
	case e.Serialize != "":
		err = sqlerr.New(sqlerr.InvalidParameterValue, needsAnalyze, "SERIALIZE")
	}
	return e, generic, err
}

func serializeFormat(value string, bare bool) (explain.RowFormat, error) {
	switch format := explain.RowFormat(value); {
	case bare:
		return explain.TextRows, nil
	case format == explain.TextRows || format == explain.BinaryRows:
		return format, nil
	case value == "off" || value == "none":
		return "", nil
	}
	return "", sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized value for EXPLAIN option "serialize": "%s"`, value)
}

func isJSONFormat(value string, bare bool) (bool, error) {
	switch {
	case bare:
		return false, sqlerr.New(sqlerr.SyntaxError, "format requires a parameter")
	case value == "text" || value == "json":
		return value == "json", nil
	case value == "xml" || value == "yaml":
		return false, sqlerr.Unsupported("EXPLAIN (FORMAT %s)", strings.ToUpper(value))
	}
	return false, sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized value for EXPLAIN option "format": "%s"`, value)
}
