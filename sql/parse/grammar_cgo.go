//go:build cgo

package parse

import (
	"errors"

	"github.com/pganalyze/pg_query_go/v6/parser"
)

var (
	scanToProtobuf  = parser.ScanToProtobuf
	parseToProtobuf = parser.ParseToProtobuf
)

func deparseProtobuf(tree []byte) (text string, err error) {
	unstarted := onLargeStack(func() { text, err = parser.DeparseFromProtobuf(tree) })
	return text, errors.Join(unstarted, err)
}

// Ready reports whether the grammar is loaded, as one that is linked in always is.
func Ready() bool { return true }

func grammarError(err error) (message string, position int, ok bool) {
	if failure, ok := errors.AsType[*parser.Error](err); ok {
		return failure.Message, failure.Cursorpos, true
	}
	return "", 0, false
}
