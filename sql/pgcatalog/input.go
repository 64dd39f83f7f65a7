package pgcatalog

import (
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	valid := function.Declare("pg_input_is_valid", types.Bool, function.RowWise(func(call *function.Call, row int) (bool, error) {
		fault, err := inputFault(call.Env, call.Args, row)
		return fault == nil, err
	}), types.Text, types.Text)
	valid.Volatility, valid.OnCoordinator = function.Stable, true

	info := function.DeclareSet("pg_input_error_info", types.Record, function.Listed(describeInputFault), types.Text, types.Text)
	info.Volatility, info.OnCoordinator = function.Stable, true
	for _, name := range []string{"message", "detail", "hint", "sql_error_code"} {
		info.Columns = append(info.Columns, function.Column{Name: name, Type: types.Text})
	}
}

// inputFault returns why a text is no value of the type that the next argument names, or nil if it is one.
func inputFault(env *function.Env, args []*vector.Vector, row int) (*sqlerr.Error, error) {
	d, ok := env.Objects.(*Database)
	if !ok {
		return nil, sqlerr.Unsupported("naming a type away from the catalog")
	}
	t, err := d.ParseType(args[1].Value(row).Bytes)
	if err != nil {
		return nil, err
	} else if t.HasDomain() {
		return nil, sqlerr.Unsupported("testing the input of a domain")
	}
	_, err = codec.ParseValue(env, t, args[0].Value(row).Bytes)
	if fault := sqlerr.AsDataError(err); fault != nil && fault.Code != sqlerr.FeatureNotSupported {
		return fault, nil
	}
	return nil, err
}

func describeInputFault(env *function.Env, args []*vector.Vector, row int) ([]types.Value, error) {
	fault, err := inputFault(env, args, row)
	if fault == nil {
		return slices.Repeat([]types.Value{types.Null}, 4), err
	}
	return []types.Value{str(fault.Message), strOrNull(fault.Detail), strOrNull(fault.Hint), str(fault.Code)}, nil
}
