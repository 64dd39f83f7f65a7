//go:build !cgo

package parse

import (
	"errors"
	"runtime"
	"sync/atomic"
)

func scanToProtobuf(sql string) ([]byte, error) {
	return runStage(stage{"pg_query_scan", "pg_query_free_scan_result"}, sql)
}

func parseToProtobuf(sql string) ([]byte, error) {
	return runStage(stage{"pg_query_parse_protobuf", "pg_query_free_protobuf_parse_result"}, sql)
}

func deparseProtobuf(tree []byte) (string, error) {
	text, err := runStage(deparsing, string(tree))
	return string(text), err
}

// idle holds the instances that are fit to be used again.
var idle = make(chan *instance, 2*runtime.GOMAXPROCS(0))

func runStage(s stage, sql string) (_ []byte, err error) {
	var in *instance
	select {
	case in = <-idle:
	default:
		in, err = newInstance()
	}
	if err != nil {
		return nil, err
	}
	defer release(in)
	return in.run(s, sql)
}

func release(in *instance) {
	if in.isReusable() {
		select {
		case idle <- in:
			return
		default:
		}
	}
	in.close()
}

var compiled atomic.Bool

// Compiling the WebAssembly takes seconds, which the first client should not wait for.
func init() {
	go func() {
		_, _ = parseToProtobuf("SELECT 1")
		compiled.Store(true)
	}()
}

// Ready reports whether the grammar is loaded. Until it is, Split waits.
func Ready() bool { return compiled.Load() }

func grammarError(err error) (message string, position int, ok bool) {
	if failure, ok := errors.AsType[*refusal](err); ok {
		return failure.message, failure.position, true
	}
	return "", 0, false
}

// trimHeap has nothing to do: the grammar's memory is in Go's heap.
func trimHeap() {}
