//go:build !cgo

package parse

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	_ "unsafe" // for go:linkname

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	_ "github.com/wasilibs/go-pgquery/parser" // links in the two modules
	"github.com/wasilibs/wazero-helpers/allocator"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Only go-pgquery's WebAssembly is used, which it does not export. Its own host runs all
// instances in one memory, where a stack can overflow into others' data, and reuses those that have trapped.
var (
	//go:linkname grammarModule github.com/wasilibs/go-pgquery/internal/wasm.LibPGQuery
	grammarModule []byte
	//go:linkname memoryModule github.com/wasilibs/go-pgquery/internal/wasm.Memory
	memoryModule []byte
)

const (
	// stackBytes is the C code's stack, whose overflow would not trap. It is ample for a tree of
	// maxDepth, and only the pages that are touched take memory. The native stack runs out first.
	stackBytes = 32 << 20
	// An instance's memory never shrinks, so one that has grown beyond keptBytes is not used again.
	keptBytes = stackBytes + 32<<20
	// shallowBytes is a length of statement that cannot take much stack.
	shallowBytes = 1000
)

type modules struct {
	runtime         wazero.Runtime
	grammar, memory wazero.CompiledModule
}

var compile = sync.OnceValues(func() (m modules, _ error) {
	const features = api.CoreFeaturesV2 | experimental.CoreFeaturesThreads | experimental.CoreFeaturesExceptionHandling
	ctx := context.Background()
	m.runtime = wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithCoreFeatures(features))
	var errs [3]error
	_, errs[0] = wasi_snapshot_preview1.Instantiate(ctx, m.runtime)
	m.grammar, errs[1] = m.runtime.CompileModule(ctx, grammarModule)
	m.memory, errs[2] = m.runtime.CompileModule(ctx, memoryModule)
	return m, errors.Join(errs[:]...)
})

// instance is the grammar in a memory of its own. It is not safe for concurrent use.
type instance struct {
	grammar, memory api.Module
	functions       map[string]api.Function
	// trap is what cut a call short. The C code's state is then unknown, and nothing more is called.
	trap error
}

func newInstance() (*instance, error) {
	m, err := compile()
	if err != nil {
		return nil, fmt.Errorf("compiling the parser: %w", err)
	}
	in, anonymous := &instance{functions: map[string]api.Function{}}, wazero.NewModuleConfig().WithName("")
	ctx := experimental.WithMemoryAllocator(context.Background(), allocator.NewNonMoving())
	if in.memory, err = m.runtime.InstantiateModule(ctx, m.memory, anonymous); err != nil {
		return nil, fmt.Errorf("starting the parser: %w", err)
	}
	ctx = experimental.WithImportResolver(ctx, func(name string) api.Module {
		if name == "env" {
			return in.memory
		}
		return nil
	})
	if in.grammar, err = m.runtime.InstantiateModule(ctx, m.grammar, anonymous.WithStartFunctions("_initialize")); err != nil {
		return nil, fmt.Errorf("starting the parser: %w", errors.Join(err, in.memory.Close(ctx)))
	}
	in.grammar.ExportedGlobal("__stack_pointer").(api.MutableGlobal).Set(uint64(in.allocate(stackBytes)) + stackBytes)
	in.call("pg_query_init")
	return in, nil
}

func (in *instance) call(name string, pointers ...uint32) uint32 {
	if in.trap != nil {
		return 0
	}
	if in.functions[name] == nil {
		in.functions[name] = in.grammar.ExportedFunction(name)
	}
	var stack [2]uint64
	for i, pointer := range pointers {
		stack[i] = uint64(pointer)
	}
	in.trap = in.functions[name].CallWithStack(context.Background(), stack[:])
	return uint32(stack[0])
}

func (in *instance) allocate(size int) uint32 {
	pointer := in.call("malloc", uint32(size))
	if pointer == 0 && in.trap == nil {
		in.trap = errors.New("its memory is full")
	}
	return pointer
}

// stage names a function of libpg_query, and the one that frees its result.
type stage struct{ run, free string }

// deparsing differs from the other stages: it takes a length and a pointer, and gives a C string.
var deparsing = stage{"pg_query_deparse_protobuf", "pg_query_free_deparse_result"}

// The offsets of fields in a stage's result, in that of deparsing, and in a PgQueryError.
const (
	resultLength, resultData, resultError, resultSize = 0, 4, 12, 16
	deparsedText, deparsedError                       = 0, 4
	errorMessage, errorPosition                       = 0, 16
)

// refusal is an error that the grammar raised. position counts characters from 1.
type refusal struct {
	message  string
	position int
}

func (r *refusal) Error() string { return r.message }

func (in *instance) run(s stage, input string) (output []byte, err error) {
	if len(input) > shallowBytes {
		// A function keeps the native stack that it grew, which may be 100 MB, and how far that can grow depends on its size before.
		clear(in.functions)
		defer clear(in.functions)
	}
	const headerSize = 8
	result := in.allocate(resultSize + headerSize + len(input) + 1)
	header, text := result+resultSize, result+resultSize+headerSize
	argument, failure := text, result+resultError
	if s == deparsing {
		argument, failure = header, result+deparsedError
	}
	if in.trap == nil {
		memory := in.grammar.Memory()
		memory.WriteUint32Le(header, uint32(len(input)))
		memory.WriteUint32Le(header+4, text)
		memory.WriteString(text, input)
		memory.WriteByte(text+uint32(len(input)), 0)
		in.call(s.run, result, argument)
	}
	switch {
	case in.trap != nil:
		return nil, sqlerr.New(sqlerr.StatementTooComplex, "statement is too complex for the parser").WithDetail("%s", in.trap)
	case in.word(failure) != 0:
		err = &refusal{string(in.cString(in.word(failure) + errorMessage)), int(int32(in.word(in.word(failure) + errorPosition)))}
	case s == deparsing:
		output = bytes.Clone(in.cString(result + deparsedText))
	default:
		output = bytes.Clone(in.from(in.word(result + resultData))[:in.word(result+resultLength)])
	}
	in.call(s.free, result)
	in.call("free", result)
	return output, err
}

// cString returns the string that a field points to.
func (in *instance) cString(field uint32) []byte {
	text, _, _ := bytes.Cut(in.from(in.word(field)), []byte{0})
	return text
}

func (in *instance) word(pointer uint32) uint32 {
	word, _ := in.grammar.Memory().ReadUint32Le(pointer)
	return word
}

// from returns the memory from a pointer to its end.
func (in *instance) from(pointer uint32) []byte {
	rest, _ := in.grammar.Memory().Read(pointer, in.grammar.Memory().Size()-pointer)
	return rest
}

func (in *instance) isReusable() bool {
	return in.trap == nil && in.grammar.Memory().Size() <= keptBytes
}

func (in *instance) close() {
	_, _ = in.grammar.Close(context.Background()), in.memory.Close(context.Background()) // they hold only memory
}
