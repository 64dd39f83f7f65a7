// Package tabular is what the readers of all formats agree on: how columns are named and
// matched, which type holds the values of two others, and how a fault is placed in a file.
//
// A reader gives types.Unknown to a column in which it has seen only nulls.
package tabular

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// MaxColumns is the most that a table has.
const MaxColumns = 1600

// Wanted is a column that a reader is asked for.
type Wanted struct {
	// Position is among the reader's columns.
	Position int
	Name     string
	Type     types.Type
	// Guessed is set if nobody chose the type, so that a value must lose nothing by it.
	Guessed bool
}

// Notice tells of a guess that could surprise.
type Notice struct {
	// Column, unless empty, is one that is text. The notice is void if it is given another type.
	Column string
	Text   string
}

// Malformed is the error for a file that breaks its format's rules.
func Malformed(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.BadCopyFileFormat, format, args...)
}

// Placed puts a file's name, and the line unless it is 0, in front of an error.
// One that has no SQLSTATE comes from a library that could not make sense of the bytes.
func Placed(err error, file string, line int) error {
	failure := *sqlerr.From(err)
	if failure.Code == sqlerr.InternalError {
		failure = *Malformed("it is damaged or cut short: %v", err)
	}
	if line > 0 {
		file += fmt.Sprint(", line ", line)
	}
	failure.Message = file + ": " + failure.Message
	return &failure
}

// InColumn puts a column's name in front of an error.
func InColumn(err error, column string) error {
	failure := *sqlerr.From(err)
	failure.Message = `column "` + column + `": ` + failure.Message
	return &failure
}

// Shown quotes the start of a value for a message, with any control characters escaped.
func Shown(value string) string {
	const longest = 60
	if len(value) > longest {
		value = strings.ToValidUTF8(value[:longest], "") + "..."
	}
	return strconv.Quote(value)
}
