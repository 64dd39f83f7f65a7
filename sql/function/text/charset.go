package text

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/charset"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	utf8, name := charset.UTF8.Name(), types.Name
	function.Declare("convert", bytea, function.Try3(convert), bytea, name, name)
	function.Declare("convert_to", bytea, function.Try2(func(s, to string) (string, error) { return convert(s, utf8, to) }), text, name)
	function.Declare("convert_from", text, function.Try2(func(s, from string) (string, error) { return convert(s, from, utf8) }), bytea, name)
	function.Declare("length", int4, function.Try2(encodedLength), bytea, name)
}

func convert(data, fromName, toName string) (string, error) {
	from, to := charset.Named(fromName), charset.Named(toName)
	switch {
	case from == nil:
		return "", sqlerr.New(sqlerr.InvalidParameterValue, `invalid source encoding name "%s"`, fromName)
	case to == nil:
		return "", sqlerr.New(sqlerr.InvalidParameterValue, `invalid destination encoding name "%s"`, toName)
	}
	return charset.Convert(data, from, to)
}

func encodedLength(data, name string) (int32, error) {
	encoding := charset.Named(name)
	if encoding == nil {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, `invalid encoding name "%s"`, name)
	}
	count, err := encoding.Length(data)
	return int32(count), err
}
