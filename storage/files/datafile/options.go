package datafile

import (
	stdcsv "encoding/csv"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/files/sheet"
)

// Options say how files are read. They are the arguments of the read_ functions, and the flags of shoal load.
type Options struct {
	sheet     sheet.Options
	encoding  string
	sheetName string
	// whole, unless nil, says whether JSON's records are taken whole.
	whole *bool
	// sampleAll is for JSON alone.
	sampleAll bool
	strict    bool

	columns []string
	// types has SQL's names of types, by column.
	types    map[string]string
	filename string
	hive     *bool
}

// Option describes one of Options.
type Option struct {
	Name, Usage string
	// Switch says that it is true or false.
	Switch bool
	// formats is nil if all take it.
	formats []plan.FileFormat
	set     func(o *Options, value string) (ok bool)
}

// read_csv takes a workbook too.
var (
	forCSV    = []plan.FileFormat{plan.CSV}
	forSheets = []plan.FileFormat{plan.CSV, plan.Workbook}
	forJSON   = []plan.FileFormat{plan.JSON}
)

// AllOptions lists those of the read_ functions.
var AllOptions = []Option{
	{"columns", "the only columns to read, separated by commas", false, nil, func(o *Options, value string) bool {
		o.columns = readList(value)
		return len(o.columns) > 0
	}},
	{"types", `a JSON object of column names and types, such as {"zip": "text"}`, false, nil, func(o *Options, value string) bool {
		return json.Unmarshal([]byte(value), &o.types) == nil
	}},
	{"filename", "true to add a column with each row's file, or a name for that column", true, nil, func(o *Options, value string) bool {
		var wanted *bool
		if !setSwitch(&wanted, value) {
			o.filename = value
		} else if *wanted {
			o.filename = "filename"
		}
		return value != ""
	}},
	{"hive_partitioning", "true or false: whether folders named key=value are columns", true, nil, func(o *Options, value string) bool {
		return setSwitch(&o.hive, value)
	}},
	{"encoding", "a name such as utf-16le or windows-1252", false, []plan.FileFormat{plan.CSV, plan.JSON}, func(o *Options, value string) bool {
		o.encoding = value
		return value != ""
	}},
	{"sample_size", "how much of a file to detect from: up to 256MB, or for JSON, all", false, []plan.FileFormat{plan.CSV, plan.Workbook, plan.JSON}, func(o *Options, value string) bool {
		const least, most = 4 << 10, 256 << 20
		o.sampleAll = strings.EqualFold(value, "all")
		size, err := settings.ParseBytes(value)
		o.sheet.SampleSize = max(size, least)
		return o.sampleAll || err == nil && size > 0 && size <= most
	}},
	{"whole", "true or false: whether each record of JSON goes whole into one jsonb column", true, forJSON, func(o *Options, value string) bool {
		return setSwitch(&o.whole, value)
	}},
	{"sheet", "the name of a workbook's sheet", false, forSheets, func(o *Options, value string) bool {
		o.sheetName = value
		return value != ""
	}},
	{"delimiter", `one character, or \t`, false, forCSV, func(o *Options, value string) bool {
		value = strings.ReplaceAll(value, `\t`, "\t")
		o.sheet.Delimiter = (value + " ")[0]
		return len(value) == 1 && !strings.Contains("\"\r\n", value)
	}},
	{"quote", "one character, or none", false, forCSV, func(o *Options, value string) bool { return setCharacter(&o.sheet.Quote, value) }},
	{"escape", "the character before a quote within quotes, or none", false, forCSV, func(o *Options, value string) bool {
		return setCharacter(&o.sheet.Escape, value)
	}},
	{"pad_rows", "true or false: whether short rows are filled with nulls", true, forCSV, func(o *Options, value string) bool {
		var pad *bool
		o.sheet.PadRows = setSwitch(&pad, value) && *pad
		return pad != nil
	}},
	{"header", "true or false: whether the first row names the columns", false, forSheets, func(o *Options, value string) bool {
		return setSwitch(&o.sheet.Header, value)
	}},
	{"skip", "the number of rows before the header or the data", false, forSheets, func(o *Options, value string) bool {
		return setCount(&o.sheet.Skip, value, math.MaxInt32)
	}},
	{"unit_rows", "the number of rows after the header that are not data", false, forSheets, func(o *Options, value string) bool {
		return setCount(&o.sheet.Units, value, mostMarginRows)
	}},
	{"footer_rows", "the number of rows at the end that are not data", false, forSheets, func(o *Options, value string) bool {
		return setCount(&o.sheet.Footer, value, mostMarginRows)
	}},
	{"decimal", "the decimal mark: . or ,", false, forSheets, func(o *Options, value string) bool {
		o.sheet.Decimal = (value + " ")[0]
		return value == "." || value == ","
	}},
	{"date_order", "dmy, mdy or ymd", false, forSheets, func(o *Options, value string) bool {
		o.sheet.DateOrder = sheet.DateOrder(strings.ToLower(value))
		return slices.Contains([]sheet.DateOrder{sheet.DayFirst, sheet.MonthFirst, sheet.YearFirst}, o.sheet.DateOrder)
	}},
	{"earliest_year", "the earliest year that two digits can stand for, such as 1930", false, forSheets, func(o *Options, value string) bool {
		year, err := strconv.Atoi(value)
		o.sheet.EarliestYear = year
		return err == nil && year >= 1000 && year <= 9900
	}},
}

// strictOption is COPY's alone. To the read_ functions, every type that they guess is strict.
var strictOption = Option{"strict", "true or false", true, forJSON, func(o *Options, value string) bool {
	var strict *bool
	o.strict = setSwitch(&strict, value) && *strict
	return strict != nil
}}

const mostMarginRows = 1000

func setSwitch(option **bool, value string) bool {
	on, err := strconv.ParseBool(strings.NewReplacer("on", "true", "off", "false").Replace(strings.ToLower(value)))
	if err == nil {
		*option = &on
	}
	return err == nil
}

func setCount(option **int, value string, most int) bool {
	rows, err := strconv.Atoi(value)
	*option = &rows
	return err == nil && rows >= 0 && rows <= most
}

func setCharacter(option **byte, value string) bool {
	if strings.EqualFold(value, "none") || value == "" {
		value = "\x00"
	}
	*option = new(value[0])
	return len(value) == 1 && value != "\r" && value != "\n"
}

// readList takes names as a line of CSV has them, or the text of an array.
func readList(value string) []string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		value = value[1 : len(value)-1]
	}
	reader := stdcsv.NewReader(strings.NewReader(value))
	reader.TrimLeadingSpace = true
	names, _ := reader.Read() // there are none after an error
	return names
}

// ReadOptions checks options by name. Without a format, those of any format will do.
func ReadOptions(format plan.FileFormat, given map[string]string) (*Options, error) {
	const usualSample = 4 << 20
	o, known := &Options{sheet: sheet.Options{SampleSize: usualSample}}, append(slices.Clone(AllOptions), strictOption)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		at := slices.IndexFunc(known, func(option Option) bool { return option.Name == name })
		if at < 0 || format != "" && known[at].formats != nil && !slices.Contains(known[at].formats, format) {
			return nil, errUnknownOption(name)
		}
		if !known[at].set(o, given[name]) {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for option "%s": "%s"`, name, given[name]).WithHint("It takes %s.", known[at].Usage)
		}
	}
	if o.sampleAll {
		o.sheet.SampleSize = usualSample
	}
	return o, nil
}

func errUnknownOption(name string) error {
	return sqlerr.New(sqlerr.SyntaxError, `option "%s" not recognized`, name)
}

// Expecting returns the options for files that are to fill some columns, whose names help to tell a header from data.
func (o Options) Expecting(columns []string) *Options {
	o.sheet.Expected = columns
	return &o
}

// SamplesAll reports whether a file's Outline reads it to its end.
func (o *Options) SamplesAll() bool { return o.sampleAll }
