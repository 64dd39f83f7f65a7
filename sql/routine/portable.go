package routine

import (
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/routine/frame"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// A routine is portable if all of it can be bound with nothing of the catalog but other routines, and needs
// no plan and no session. That is found by trying, and the routines that the trial looks up become its bundle.

// bundle is the catalog of a portable routine. It is a catalog.Catalog.
type bundle struct {
	All        []*catalog.Routine
	SearchPath []string
	Collation  string
	Extensions []*catalog.Extension
	// source is set during the trial.
	source catalog.Catalog
}

func (*bundle) HasSchema(string) bool                  { return true }
func (*bundle) Relation(catalog.Name) catalog.Relation { return nil }
func (*bundle) RelationsIn(string) []catalog.Relation  { return nil }
func (*bundle) Contents(catalog.ID) *catalog.Contents  { return nil }
func (*bundle) Dependents(catalog.ID) []*catalog.View  { return nil }
func (*bundle) Attached(catalog.ID) []catalog.Relation { return nil }

func (b *bundle) ByID(id catalog.ID) catalog.Relation {
	if b.source != nil {
		if r, is := b.source.ByID(id).(*catalog.Routine); is {
			b.add(r)
		}
	}
	if at := slices.IndexFunc(b.All, func(r *catalog.Routine) bool { return r.ID == id }); at >= 0 {
		return b.All[at]
	}
	return nil
}

func (b *bundle) Routines(name catalog.Name) []*catalog.Routine {
	if b.source != nil {
		b.add(b.source.Routines(name)...)
	}
	return slices.DeleteFunc(slices.Clone(b.All), func(r *catalog.Routine) bool { return r.Name != name })
}

func (b *bundle) add(routines ...*catalog.Routine) {
	for _, r := range routines {
		if !slices.Contains(b.All, r) {
			b.All = append(b.All, r)
		}
	}
}

// context is for a bundle that has passed its trial, in which the user's privileges were checked.
func (b *bundle) context() bind.Context {
	return bind.Context{
		Catalog: b, SearchPath: func() []string { return b.SearchPath }, Actor: access.System,
		Collation: b.Collation, Extensions: func() []*catalog.Extension { return b.Extensions },
		Link: func(_ bind.Context, call *bind.RoutineCall, declared function.Declared) {
			(&linked{Call: call}).implement(declared)
		},
	}
}

// bundleOf returns nil unless a call is portable.
func bundleOf(user bind.Context, call *bind.RoutineCall) *bundle {
	b := &bundle{source: user.Catalog, Collation: user.Collation}
	if user.Extensions != nil {
		b.Extensions = user.Extensions()
	}
	if user.SearchPath != nil {
		b.SearchPath = user.SearchPath()
	}
	calls, seen := []*bind.RoutineCall{call}, map[string]bool{call.Key(): true}
	ctx := b.context()
	ctx.Env, ctx.Actor = &function.Env{Facts: user.Env.Facts, Context: user.Env.Context}, user.Actor
	ctx.Link = func(_ bind.Context, called *bind.RoutineCall, _ function.Declared) {
		if !seen[called.Key()] {
			calls, seen[called.Key()] = append(calls, called), true
		}
	}
	host := newSealedHost(ctx)
	for ; len(calls) > 0; calls = calls[1:] {
		if !onlyComputes(host, calls[0]) {
			return nil
		}
	}
	b.source = nil
	return b
}

func onlyComputes(host frame.Host, call *bind.RoutineCall) bool {
	r := call.Routine
	// Only the coordinator can spool a large set, so one goes elsewhere only if its author has asked for that.
	if r.Kind != catalog.Function || r.SecurityDefiner || len(r.Settings) > 0 || r.ReturnsSet && r.Volatility != catalog.Immutable || !isPortableType(call.Result) {
		return false
	}
	body, err := load(r)
	if err != nil {
		return false
	}
	f, err := frame.Trial(host, call, body)
	if err != nil || slices.ContainsFunc(f.Variables, func(v frame.Variable) bool { return !isPortableType(v.Type) }) {
		return false
	}
	return body.Expressions(f, func(sql *frame.SQL) (types.Type, bool) {
		e, _, err := f.Bind(sql, types.Unknown)
		if e == nil || err != nil || needsSession(e) {
			return types.Unknown, false
		} else if e.Type == types.Unknown {
			return types.Text, true
		}
		return e.Type, true
	})
}

// isPortableType leaves out a record, whose fields only a call shows, and whatever takes the catalog to convert to.
func isPortableType(t types.Type) bool {
	if t.IsComposite() {
		return !slices.ContainsFunc(t.Defined.Attributes, func(a types.Attribute) bool { return !isPortableType(a.Type) }) && t.Domain == nil
	}
	return t.Kind != types.KindRecord && !t.HasDomain() && !t.NamesObject()
}

func needsSession(e *expr.Expr) bool {
	return e.Any(func(e *expr.Expr) bool { return e.Op == expr.OpCall && e.Func.OnCoordinator || e.Type.NamesObject() })
}

// sealedHost is the frame.Host of routines that only compute, and the Env.Session in which they call each other.
type sealedHost struct {
	// Session is nil, since no function that needs one is portable.
	function.Session
	ctx   bind.Context
	outer *function.Env
	stack frame.Stack
}

func newSealedHost(ctx bind.Context) *sealedHost { return &sealedHost{ctx: ctx} }

// follow takes the settings and the context of a caller.
func (h *sealedHost) follow(outer *function.Env) {
	if outer != h.outer {
		h.outer, h.ctx.Env = outer, &function.Env{Facts: outer.Facts, Context: outer.Context, Session: h, Yield: outer.Yield}
	}
}

func (h *sealedHost) Enter(_ *function.Env, _ *catalog.Routine, work func(frame.Host) error) error {
	return work(h)
}

func (h *sealedHost) Stack() *frame.Stack            { return &h.stack }
func (h *sealedHost) Env() *function.Env             { return h.ctx.Env }
func (h *sealedHost) Context() (bind.Context, error) { return h.ctx, nil }

func (*sealedHost) Version() frame.Version                 { return frame.Version{} }
func (*sealedHost) Try(work func() error) error            { return work() }
func (*sealedHost) Notify(bind.Severity, *sqlerr.Error)    {}
func (*sealedHost) NewCursorName() string                  { return "" }
func (*sealedHost) NewSpool([]function.Column) frame.Spool { return nil }
func (*sealedHost) EndTransaction(_, _ bool) error         { return errSealed }

func (*sealedHost) Run(frame.Request, func(*statement.Statement) (func(*vector.Batch) error, error)) (int64, error) {
	return 0, errSealed
}

var errSealed = sqlerr.Internal("a routine that was found only to compute has run a statement")
