package frame

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// maxDepth is how many calls may be under way at once, which is more than PostgreSQL's default stack holds.
const maxDepth = 2000

// Body is a routine's, in any language. It is immutable.
type Body interface {
	// Declare allocates a frame's variables, and gives them their types.
	Declare(f *Frame) error
	// Run makes one call. The frame's input parameters have their values.
	Run(f *Frame) error
	// Expressions visits all that the body evaluates, if that is all that it does, until visit is not ok. visit returns an expression's type.
	Expressions(f *Frame, visit func(*SQL) (t types.Type, ok bool)) bool
}

// Stack is the calls that are under way, and the frames that earlier ones have left. The zero value is empty.
type Stack struct {
	frames []*Frame
	pools  map[poolKey]*Pool
	// held is the memory of variables and rows. It is compared with the limits whenever it passes checked.
	held, checked int
}

type poolKey struct {
	routine *catalog.Routine
	call    string
}

// Pool has the frames of one routine with one set of types. It needs as many as the routine recurses deep.
type Pool struct {
	stack  *Stack
	call   *bind.RoutineCall
	inputs []int
	body   Body
	idle   []*Frame
}

// Pool returns that of a call. The first time, load gives its body.
func (s *Stack) Pool(call *bind.RoutineCall, load func(*catalog.Routine) (Body, error)) (*Pool, error) {
	key := poolKey{call.Routine, call.Key()}
	if pool := s.pools[key]; pool != nil {
		return pool, nil
	}
	body, err := load(call.Routine)
	if err != nil {
		return nil, err
	}
	pool := &Pool{stack: s, call: call, inputs: call.Routine.Places(catalog.Parameter.IsInput), body: body}
	if s.pools == nil {
		s.pools = map[poolKey]*Pool{}
	}
	if call.Routine.ID != 0 { // each DO is another routine
		s.pools[key] = pool
	}
	return pool, nil
}

// Serves reports whether the pool is a host's.
func (p *Pool) Serves(host Host) bool { return p != nil && p.stack == host.Stack() }

// Call calls the routine on a row of arguments. It returns its value, or if it returns a set, rows that the caller closes.
func (p *Pool) Call(host Host, args []*vector.Vector, row int) (types.Value, *Rows, error) {
	s := p.stack
	if len(s.frames) >= maxDepth {
		return types.Null, nil, sqlerr.New(sqlerr.StatementTooComplex, "stack depth limit exceeded").
			WithHint("Routines may call each other %d deep.", maxDepth)
	}
	var f *Frame
	if last := len(p.idle) - 1; last >= 0 {
		f, p.idle = p.idle[last], p.idle[:last]
	} else {
		f = &Frame{Call: p.call}
	}
	s.frames = append(s.frames, f)
	defer p.leave(f)

	err := p.run(f, host, args, row)
	if err != nil {
		f.results.Close()
		return types.Null, nil, f.explain(err)
	}
	return f.result, f.results, nil
}

func (p *Pool) run(f *Frame, host Host, args []*vector.Vector, row int) error {
	f.Line, f.result, f.results = 0, types.Value{}, nil
	if err := f.begin(host, p.body); err != nil {
		return err
	}
	for _, place := range p.call.Outputs {
		f.Variables[place].reset()
	}
	for i, place := range p.inputs {
		if err := f.pass(place, args[i].Value(row)); err != nil {
			return err
		}
	}
	if p.call.Routine.ReturnsSet {
		f.results = f.newRows([]function.Column{{Type: p.call.Result.Plain()}})
	}
	if err := f.Stopped(); err != nil {
		return err
	}
	return p.body.Run(f)
}

func (p *Pool) leave(f *Frame) {
	if f.holding {
		for i := range f.Variables {
			p.stack.held -= f.Variables[i].size
			f.Variables[i].reset()
			f.Variables[i].size = 0
		}
	}
	f.holding, p.stack.frames, p.idle = false, p.stack.frames[:len(p.stack.frames)-1], append(p.idle, f)
}

// hold counts memory, and fails if that is more than a query or the node may have.
func (s *Stack) hold(env *function.Env, bytes int) error {
	const step = 1 << 20
	s.held += bytes
	if s.held < s.checked+step {
		return nil
	}
	if limit := env.Settings.QueryMemoryLimit; limit > 0 && int64(s.held) > limit {
		return sqlerr.New(sqlerr.OutOfMemory, "out of memory").WithDetail("The variables of routines hold %d bytes; a query is limited to %d.", s.held, limit)
	} else if err := memory.RequireHeap(s.held); err != nil {
		return err
	}
	s.checked = s.held
	return nil
}

// maxContext bounds an error's context, which a deep recursion adds a line to at each level.
const maxContext = 8 << 10

// JoinContext returns the context of an error, followed by that of its callers.
func JoinContext(inner, outer string) string {
	if inner == "" || len(inner) > maxContext {
		return cmp.Or(inner, outer)
	}
	return inner + "\n" + outer
}

func (f *Frame) explain(err error) error {
	if f.Stopped() != nil {
		return err
	}
	failure := *sqlerr.From(err)
	failure.Offset, failure.Where = 0, JoinContext(failure.Where, f.place())
	return &failure
}

// Context says which statement each call has reached, the latest first.
func (f *Frame) Context() (lines string) {
	for _, caller := range slices.Backward(f.stack.frames) {
		lines = JoinContext(lines, caller.place())
	}
	return lines
}

func (f *Frame) place() string {
	r := f.Call.Routine
	if r.Language == catalog.SQL {
		return fmt.Sprintf(`SQL function "%s" statement %d`, r.Name.Name, max(f.Line, 1))
	}
	place := "PL/pgSQL function " + r.Name.Name
	if r.ID != 0 {
		var inputs []string
		for _, at := range r.Places(catalog.Parameter.IsInput) {
			inputs = append(inputs, f.Call.Parameters[at].String())
		}
		place += "(" + strings.Join(inputs, ",") + ")"
	}
	if f.Line == 0 {
		return place
	}
	return fmt.Sprintf("%s line %d at %s", place, f.Line, f.Doing)
}
