package plpgsql

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/routine/frame"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// variable is what a body says of one.
type variable struct {
	name string
	line int
	// declared is nil for a parameter.
	declared          declaredType
	constant, notNull bool
	initial           *frame.SQL
	// cursor is set if the variable is bound to a query.
	cursor *boundCursor
	// holds is set for the variable that keeps the operand of a CASE, and takes its type.
	holds *frame.SQL
}

// declaredType is a type as it was written.
type declaredType interface {
	resolve(f *frame.Frame) (types.Type, error)
}

type (
	knownType types.Type
	// resultType is that of the call.
	resultType struct{}
	namedType  struct{ *pg.TypeName }
	// typeOfVariable is variable%TYPE.
	typeOfVariable int
	arrayType      struct{ element declaredType }
)

func (t knownType) resolve(*frame.Frame) (types.Type, error)        { return types.Type(t), nil }
func (resultType) resolve(f *frame.Frame) (types.Type, error)       { return f.Call.Result, nil }
func (t typeOfVariable) resolve(f *frame.Frame) (types.Type, error) { return f.Variables[t].Type, nil }

func (t namedType) resolve(f *frame.Frame) (types.Type, error) {
	ctx, err := f.Host.Context()
	if err != nil {
		return types.Unknown, err
	}
	return bind.VariableType(ctx, t.TypeName)
}

func (t arrayType) resolve(f *frame.Frame) (types.Type, error) {
	element, err := t.element.resolve(f)
	return types.ArrayOf(element), err
}

// declarations reads those of a block, and returns the slots that the block starts anew.
func (p *parser) declarations() (slots []int) {
	for !p.ended() && !p.at("begin") {
		if p.accept("declare") {
			continue
		}
		v := &variable{name: p.newName()}
		switch {
		case p.accept("alias", "for"):
			p.alias(v.name)
		case p.at("cursor", "scroll") || p.at("no") && p.peek(1).word == "scroll":
			v.declared, v.cursor = knownType(types.Refcursor), p.boundCursor(v.name)
			slots = append(slots, p.declare(v))
		default:
			p.declaration(v)
			slots = append(slots, p.declare(v))
		}
		p.expect(";")
	}
	return slots
}

func (p *parser) newName() string {
	if name := p.peek(0).name; name != "" && p.names.inBlock(name) {
		p.syntaxError("duplicate declaration")
	}
	return p.identifier()
}

func (p *parser) alias(name string) {
	if _, tokens := p.peekVariable(); tokens == 0 {
		p.fail(sqlerr.UndefinedObject, `variable "%s" does not exist`, strings.Join(p.path(), "."))
	}
	p.name(name, p.variable())
}

func (p *parser) declaration(v *variable) {
	v.constant = p.accept("constant")
	v.declared = p.declaredType(";", "collate", "not", "=", ":=", "default")
	if p.at("collate") {
		p.check(sqlerr.Unsupported("a variable's COLLATE").WithHint("Write it in the expressions that compare the variable."))
	}
	v.notNull = p.accept("not", "null")
	if p.acceptAssignment() || p.accept("default") {
		v.initial = p.expression(";")
	} else if v.notNull {
		p.fail(sqlerr.NullValueNotAllowed, `variable "%s" must have a default value, since it's declared NOT NULL`, v.name)
	}
}

// declaredType reads a type that ends before any of some words.
func (p *parser) declaredType(ends ...string) declaredType {
	path := p.path()
	if after := 2*len(path) - 1; len(path) > 0 && p.peek(after).word == "%" {
		t := p.copiedType(path)
		if p.until(ends...) != "" { // [] or ARRAY
			return arrayType{t}
		}
		return t
	}
	if p.at(ends...) {
		p.syntaxError("missing data type declaration")
	}
	cast, err := parse.Expression("NULL::" + p.until(ends...))
	if err == nil && !cast.GetTypeCast().GetArg().GetAConst().GetIsnull() {
		p.syntaxError("invalid type name")
	}
	p.check(err)
	return namedType{cast.GetTypeCast().GetTypeName()}
}

// copiedType reads name%TYPE or name%ROWTYPE.
func (p *parser) copiedType(path []string) declaredType {
	slot, used := p.names.Named(path)
	p.next += 2 * len(path)
	name := &pg.TypeName{Typemod: -1, Location: parse.Nowhere, PctType: !p.accept("rowtype")}
	for _, part := range path {
		name.Names = append(name.Names, pg.MakeStrNode(part))
	}
	if !name.PctType {
		return rowType{name}
	}
	p.expect("type")
	if used == len(path) {
		return typeOfVariable(slot)
	} else if len(path) == 1 {
		p.fail(sqlerr.UndefinedObject, `variable "%s" does not exist`, path[0])
	}
	return namedType{name}
}

// rowType is relation%ROWTYPE.
type rowType struct{ *pg.TypeName }

func (t rowType) resolve(f *frame.Frame) (types.Type, error) {
	resolved, err := namedType(t).resolve(f)
	if sqlerr.Is(err, sqlerr.UndefinedObject) {
		err = sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, parse.LastWord(t.Names))
	}
	return resolved, err
}

// initialize starts a block's variable anew.
func (a *activation) initialize(slot int) error {
	v := a.program.variables[slot]
	if v.initial == nil {
		return a.Clear(slot)
	}
	a.Line, a.Doing = v.line, "initialization of variable "+v.name
	return a.EvalInto(slot, v.initial)
}
