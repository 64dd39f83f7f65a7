//go:build !cgo

package parse

import (
	"errors"
	"sync/atomic"

	"github.com/wasilibs/go-pgquery/parser"
)

var (
	scanToProtobuf  = parser.ScanToProtobuf
	parseToProtobuf = parser.ParseToProtobuf
)

var compiled atomic.Bool

// Compiling the WebAssembly takes seconds, which the first client should not wait for.
func init() {
	go func() {
		_, _ = guarded(parseToProtobuf, "SELECT 1")
		compiled.Store(true)
	}()
}

// Ready reports whether the grammar is loaded. Until it is, Split waits.
func Ready() bool { return compiled.Load() }

func grammarError(err error) (message string, position int, ok bool) {
	if failure, ok := errors.AsType[*parser.Error](err); ok {
		return failure.Message, failure.Cursorpos, true
	}
	return "", 0, false
}
