package session

import (
	"slices"

	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Bind makes a portal of a prepared statement. A nil argument is null.
func (s *Session) Bind(name, statementName string, arguments [][]byte, argumentFormats, resultFormats []int16) error {
	stmt, err := s.statement(statementName)
	if err != nil {
		return err
	}
	if len(arguments) != len(stmt.Parameters) {
		return sqlerr.New(sqlerr.ProtocolViolation, `bind message supplies %d parameters, but prepared statement "%s" requires %d`,
			len(arguments), statementName, len(stmt.Parameters))
	}
	decode := func(env *function.Env, parameters []types.Type) ([]types.Value, error) {
		return decodeArguments(env, parameters, arguments, argumentFormats)
	}
	p, err := s.open(name, stmt.source, engine.Request{Prepared: &stmt.Prepared, Arguments: decode})
	if err != nil || p.columns == nil {
		return err
	}
	binary, err := expandFormats(resultFormats, len(p.columns), "result formats but query has %d columns")
	if err != nil {
		p.Log(err)
	}
	for i := range binary {
		p.columns[i].Binary = binary[i]
	}
	return err
}

// expandFormats says which of count values are binary. No codes mean text, and one serves for all.
func expandFormats(codes []int16, count int, mismatch string) ([]bool, error) {
	if len(codes) > 1 && len(codes) != count {
		return nil, sqlerr.New(sqlerr.ProtocolViolation, "bind message has %d "+mismatch, len(codes), count)
	}
	if bad := slices.IndexFunc(codes, func(code int16) bool { return code != 0 && code != 1 }); bad >= 0 {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "unsupported format code: %d", codes[bad])
	}
	binary := make([]bool, count)
	for i := range binary {
		binary[i] = len(codes) > 0 && codes[i%len(codes)] == 1
	}
	return binary, nil
}

// argumentText returns an argument with any text in it as UTF-8.
func argumentText(env *function.Env, t types.Type, argument []byte, binary bool) (string, error) {
	if ClientEncoding(&env.Settings) == nil {
		return string(argument), nil
	} else if converted, err := IsConverted(t, binary); !converted {
		return string(argument), err
	}
	return fromClient(&env.Settings, string(argument))
}

func decodeArguments(env *function.Env, parameters []types.Type, arguments [][]byte, formats []int16) ([]types.Value, error) {
	binary, err := expandFormats(formats, len(arguments), "parameter formats but %d parameters")
	if err != nil {
		return nil, err
	}
	values := make([]types.Value, len(arguments))
	for i, argument := range arguments {
		text, err := argumentText(env, parameters[i], argument, binary[i])
		switch {
		case err != nil:
		case argument == nil:
			values[i] = types.Null
		case binary[i]:
			values[i], err = codec.ParseBinaryValue(env, parameters[i], text)
		default:
			err = codec.CheckEncoding(text)
			if err == nil {
				values[i], err = codec.ParseValue(env, parameters[i], text)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}
