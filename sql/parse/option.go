package parse

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Option is one item of a list of options. COPY's older syntax gives the same names: CSV is format=csv.
type Option struct {
	Name string
	// Value is "true" if none was written, and "*" for a star.
	Value string
	// Columns is set instead for a list of names.
	Columns []string
}

// ReadOptions reads the name = value lists of COPY, EXPLAIN and CREATE TABLE.
func ReadOptions(list []*pg.Node) ([]Option, error) { return Map(list, ReadOption) }

// ReadOption reads one item of such a list.
func ReadOption(node *pg.Node) (Option, error) {
	n := node.GetDefElem()
	option := Option{Name: strings.TrimPrefix(n.Defnamespace+"."+n.Defname, ".")}
	switch arg := n.Arg.GetNode().(type) {
	case nil:
		option.Value = "true"
	case *pg.Node_String_:
		option.Value = arg.String_.Sval
	case *pg.Node_Integer:
		option.Value = strconv.Itoa(int(arg.Integer.Ival))
	case *pg.Node_Float:
		option.Value = arg.Float.Fval
	case *pg.Node_Boolean:
		option.Value = strconv.FormatBool(arg.Boolean.Boolval)
	case *pg.Node_AStar:
		option.Value = "*"
	case *pg.Node_TypeName: // as the grammar takes a bare word
		option.Value = strings.Join(Words(arg.TypeName.Names), ".")
	case *pg.Node_List:
		option.Columns = Words(arg.List.Items)
	default:
		return option, sqlerr.At(n.Location, sqlerr.SyntaxError, `invalid value for option "%s"`, option.Name)
	}
	return option, nil
}

// Boolean reads the option as one.
func (o Option) Boolean() (bool, error) {
	switch strings.ToLower(o.Value) {
	case "true", "on", "1":
		return true, nil
	case "false", "off", "0":
		return false, nil
	}
	return false, sqlerr.New(sqlerr.SyntaxError, "%s requires a Boolean value", o.Name)
}

// Count reads a number from 1 to limit.
func (o Option) Count(limit int) (int, error) {
	n, err := strconv.Atoi(o.Value)
	if err != nil {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for integer option "%s": %s`, o.Name, o.Value)
	} else if n < 1 || n > limit {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, `value %d out of bounds for option "%s"`, n, o.Name).
			WithDetail(`Valid values are between "1" and "%d".`, limit)
	}
	return n, nil
}
