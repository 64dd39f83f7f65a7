//go:build !cgo

package parse

import (
	"errors"

	"github.com/wasilibs/go-pgquery/parser"
)

var (
	scanToProtobuf  = parser.ScanToProtobuf
	parseToProtobuf = parser.ParseToProtobuf
)

// Compiling the WebAssembly takes seconds, which the first client should not wait for.
func init() {
	go func() { _, _ = guarded(parseToProtobuf, "SELECT 1") }()
}

func grammarError(err error) (message string, position int, ok bool) {
	if failure, ok := errors.AsType[*parser.Error](err); ok {
		return failure.Message, failure.Cursorpos, true
	}
	return "", 0, false
}
