package plpgsql

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/routine/frame"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// statement is one of PL/pgSQL's.
type statement interface {
	run(a *activation) (flow, error)
}

// flow says where a statement has sent control.
type flow uint8

const (
	onward flow = iota
	exited
	continued
	returned
)

// located is a statement with what an error's context says of it.
type located struct {
	statement
	line  int
	doing string
}

type statements []located

func (list statements) run(a *activation) (flow, error) {
	for i := range list {
		s := &list[i]
		a.Line, a.Doing = s.line, s.doing
		if flow, err := s.run(a); flow != onward || err != nil {
			return flow, err
		}
	}
	return onward, nil
}

type block struct {
	label     *label
	variables []int
	body      statements
	handlers  []handler
	// state and message are the slots of SQLSTATE and SQLERRM, if there are handlers.
	state, message int
}

func (b *block) run(a *activation) (flow flow, err error) {
	for _, slot := range b.variables {
		if err := a.initialize(slot); err != nil {
			return onward, err
		}
	}
	if b.handlers == nil {
		flow, err = b.body.run(a)
	} else {
		flow, err = b.try(a)
	}
	if flow == exited && a.leaving == b.label {
		flow = onward
	}
	return flow, err
}

// try undoes what the body has done, other than to variables, before it handles an error.
func (b *block) try(a *activation) (flow flow, _ error) {
	err := a.Try(func() (err error) {
		flow, err = b.body.run(a)
		return err
	})
	if err == nil || a.Stopped() != nil {
		return flow, err
	}
	failure := *sqlerr.From(err)
	at := slices.IndexFunc(b.handlers, func(h handler) bool { return h.handles(failure.Code) })
	if at < 0 {
		return onward, err
	}
	failure.Where = frame.JoinContext(failure.Where, a.Context())
	a.Variables[b.state].SetScalar(types.Value{Bytes: string(failure.Code)})
	a.Variables[b.message].SetScalar(types.Value{Bytes: failure.Message})
	defer func(outer *sqlerr.Error) { a.caught = outer }(a.caught)
	a.caught = &failure
	return b.handlers[at].body.run(a)
}

type handler struct {
	// conditions has others for WHEN OTHERS.
	conditions []sqlerr.Code
	body       statements
}

const others sqlerr.Code = ""

// handles takes a code that ends in 000 for its whole class.
func (h handler) handles(code sqlerr.Code) bool {
	return slices.ContainsFunc(h.conditions, func(condition sqlerr.Code) bool {
		if condition == others {
			return code != sqlerr.QueryCanceled && code != sqlerr.AssertFailure
		}
		return condition == code || condition == code[:2]+"000"
	})
}

func (p *parser) handler() (h handler) {
	p.expect("when")
	for more := true; more; more = p.accept("or") {
		if p.accept("others") {
			h.conditions = append(h.conditions, others)
		} else {
			codes, _ := p.condition()
			h.conditions = append(h.conditions, codes...)
		}
	}
	p.expect("then")
	h.body = p.statements()
	return h
}

// condition reads the name of one, or SQLSTATE and a code. A few names have two codes.
func (p *parser) condition() (codes []sqlerr.Code, name string) {
	if p.accept("sqlstate") {
		name = p.text()
		if !isSQLState(name) {
			p.syntaxError("invalid SQLSTATE code")
		}
		return []sqlerr.Code{sqlerr.Code(name)}, name
	}
	name = p.identifier()
	codes, err := codesOf(name)
	p.check(err)
	return codes, name
}

var isSQLState = regexp.MustCompile(`^[0-9A-Z]{5}$`).MatchString

//go:embed conditions.txt
var conditions string

func codesOf(condition string) (codes []sqlerr.Code, _ error) {
	for line := range strings.Lines(conditions) {
		if code, name, _ := strings.Cut(strings.TrimSpace(line), " "); name == condition {
			codes = append(codes, sqlerr.Code(code))
		}
	}
	if codes == nil {
		return []sqlerr.Code{others}, sqlerr.New(sqlerr.UndefinedObject, `unrecognized exception condition "%s"`, condition)
	}
	return codes, nil
}
