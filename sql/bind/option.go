package bind

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// readOptions reads the name = value lists of COPY, EXPLAIN and CREATE TABLE.
func readOptions(list []*pg.Node) ([]Option, error) {
	return mapAll(list, func(node *pg.Node) (Option, error) {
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
			option.Value = strings.Join(words(arg.TypeName.Names), ".")
		case *pg.Node_List:
			option.Columns = words(arg.List.Items)
		default:
			return option, errorAt(n.Location, sqlerr.SyntaxError, `invalid value for option "%s"`, option.Name)
		}
		return option, nil
	})
}

func (o Option) boolean() (bool, error) {
	switch strings.ToLower(o.Value) {
	case "true", "on", "1":
		return true, nil
	case "false", "off", "0":
		return false, nil
	}
	return false, sqlerr.New(sqlerr.SyntaxError, "%s requires a Boolean value", o.Name)
}

// count reads a number from 1 to limit.
func (o Option) count(limit int) (int, error) {
	n, err := strconv.Atoi(o.Value)
	if err != nil {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for integer option "%s": %s`, o.Name, o.Value)
	} else if n < 1 || n > limit {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, `value %d out of bounds for option "%s"`, n, o.Name).
			WithDetail(`Valid values are between "1" and "%d".`, limit)
	}
	return n, nil
}
