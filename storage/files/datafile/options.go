package datafile

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/files/sheet"
)

// SheetOption is an option of read_csv, and a flag of shoal load.
type SheetOption struct {
	Name, Usage string
	set         func(o *sheet.Options, value string) (ok bool)
}

// TypesOption needs SQL's names of types, so its reader is not among the others.
const TypesOption = "types"

// SheetOptions lists them all.
var SheetOptions = []SheetOption{
	{"delimiter", `one character, or \t`, func(o *sheet.Options, value string) bool {
		value = strings.ReplaceAll(value, `\t`, "\t")
		o.Delimiter = (value + " ")[0]
		return len(value) == 1 && !strings.Contains("\"\r\n", value)
	}},
	{"header", "true or false: whether the first row names the columns", func(o *sheet.Options, value string) bool {
		header, err := strconv.ParseBool(value)
		o.Header = &header
		return err == nil
	}},
	{"skip", "the number of rows before the header or the data", func(o *sheet.Options, value string) bool {
		skip, err := strconv.Atoi(value)
		o.Skip = skip
		return err == nil && skip >= 0
	}},
	{"unit_rows", "the number of rows after the header that are not data", func(o *sheet.Options, value string) bool {
		return setFewRows(&o.Units, value)
	}},
	{"footer_rows", "the number of rows at the end that are not data", func(o *sheet.Options, value string) bool {
		return setFewRows(&o.Footer, value)
	}},
	{"encoding", "a name such as utf-8, utf-16le or windows-1252", func(o *sheet.Options, value string) bool {
		o.Encoding = value
		return value != ""
	}},
	{"decimal", "the decimal mark: . or ,", func(o *sheet.Options, value string) bool {
		o.Decimal = (value + " ")[0]
		return value == "." || value == ","
	}},
	{"date_order", "dmy or mdy", func(o *sheet.Options, value string) bool {
		o.DateOrder = sheet.DateOrder(strings.ToLower(value))
		return o.DateOrder == sheet.DayFirst || o.DateOrder == sheet.MonthFirst
	}},
	{"sample_size", "how much of the file to detect from, up to 256MB", func(o *sheet.Options, value string) bool {
		size, err := settings.ParseBytes(value)
		o.SampleSize = size
		return err == nil && size > 0 && size <= 256<<20
	}},
	{TypesOption, `a JSON object of column names and types, such as {"zip": "text"}`, func(*sheet.Options, string) bool { return true }},
}

func setFewRows(option **int, value string) bool {
	const most = 1000
	rows, err := strconv.Atoi(value)
	*option = &rows
	return err == nil && rows >= 0 && rows <= most
}

// ReadSheetOptions checks options by name, and reads all but the types.
func ReadSheetOptions(given map[string]string) (options sheet.Options, _ error) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		at := slices.IndexFunc(SheetOptions, func(o SheetOption) bool { return o.Name == name })
		if at < 0 {
			return options, sqlerr.New(sqlerr.SyntaxError, `option "%s" not recognized`, name)
		}
		if option := SheetOptions[at]; !option.set(&options, given[name]) {
			return options, badOption(option, given[name])
		}
	}
	return options, nil
}

func badOption(option SheetOption, value string) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for option "%s": "%s"`, option.Name, value).WithHint("It takes %s.", option.Usage)
}

// ReadTypes returns the types that the options give, by column name.
func ReadTypes(given map[string]string, parse func(string) (types.Type, error)) (map[string]types.Type, error) {
	written, chosen := map[string]string{}, map[string]types.Type{}
	if text, ok := given[TypesOption]; ok && json.Unmarshal([]byte(text), &written) != nil {
		return nil, badOption(SheetOptions[len(SheetOptions)-1], text)
	}
	for name, text := range written {
		t, err := parse(text)
		if err != nil {
			return nil, fmt.Errorf(`the type of column "%s": %w`, name, err)
		}
		chosen[sheet.FoldName(name)] = t
	}
	return chosen, nil
}
