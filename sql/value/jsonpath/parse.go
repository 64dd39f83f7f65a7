package jsonpath

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/regex"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/types"
)

// parser keeps its first error, after which it sees only the end of input.
type parser struct {
	tokens              []token
	readNumber          func(string) (types.Decimal, error)
	err                 error
	filters, subscripts int // that are open
	digits              int // of its numbers
}

// Parse reads a path, and its numbers with readNumber.
func Parse(text string, readNumber func(string) (types.Decimal, error)) (Path, error) {
	tokens, err := scan(text)
	if err != nil {
		return Path{}, err
	}
	if len(tokens) == 1 {
		return Path{}, sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type jsonpath: "%s"`, text)
	}
	p := parser{tokens: tokens, readNumber: readNumber}
	path := Path{Strict: !p.accept("lax") && p.accept("strict")}
	path.Root = p.operators(0)
	p.require(p.tokens[0].kind == end)
	return path, p.err
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err, p.tokens = err, p.tokens[len(p.tokens)-1:]
	}
}

func (p *parser) require(ok bool) {
	switch {
	case ok:
	case p.tokens[0].kind == end:
		p.fail(sqlerr.New(sqlerr.SyntaxError, "syntax error at end of jsonpath input"))
	default:
		p.fail(sqlerr.New(sqlerr.SyntaxError, `syntax error at or near "%s" of jsonpath input`, p.tokens[0].text))
	}
}

func (p *parser) accept(text string) bool {
	t := p.tokens[0]
	found := (t.kind == symbol || t.kind == word) && strings.EqualFold(t.text, text)
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

func (p *parser) expect(text string) { p.require(p.accept(text)) }

func (p *parser) take(kinds ...tokenKind) token {
	t := p.tokens[0]
	p.require(slices.Contains(kinds, t.kind))
	if p.err == nil {
		p.tokens = p.tokens[1:]
	}
	return t
}

// checked requires n to be a predicate, or not to be one.
func (p *parser) checked(n *Node, predicate bool) *Node {
	p.require(n.IsPredicate() == predicate)
	return n
}

func (p *parser) enclosed(predicate bool) *Node {
	p.expect("(")
	defer p.expect(")")
	return p.checked(p.operators(0), predicate)
}

// levels lists the binary operators from the loosest.
var levels = []struct {
	op        Op
	operators []string
}{
	{Or, []string{"||"}}, {And, []string{"&&"}}, {Compare, []string{"==", "!=", "<>", "<", "<=", ">", ">=", "starts", "like_regex"}},
	{Arithmetic, []string{"+", "-"}}, {Arithmetic, []string{"*", "/", "%"}},
}

func (p *parser) operators(level int) *Node {
	if level == len(levels) {
		return p.unary()
	}
	left := p.operators(level + 1)
	for {
		i := slices.IndexFunc(levels[level].operators, p.accept)
		if i < 0 {
			return left
		}
		n := &Node{Op: levels[level].op, Text: strings.Replace(levels[level].operators[i], "<>", "!=", 1)}
		logical := n.Op == And || n.Op == Or
		n.Args, left = []*Node{p.checked(left, logical)}, n
		switch n.Text {
		case "like_regex":
			p.regex(n)
		case "starts":
			p.expect("with")
			n.Text, n.Args = "starts with", append(n.Args, p.value(p.take(quoted, variable)))
		default:
			n.Args = append(n.Args, p.checked(p.operators(level+1), logical))
		}
	}
}

func (p *parser) regex(n *Node) {
	const known = "ismxq"
	n.Op, n.Text = LikeRegex, p.take(quoted).text
	var flags string
	if p.accept("flag") {
		flags = p.take(quoted).text
	}
	for _, flag := range known {
		if strings.ContainsRune(flags, flag) {
			n.Flags += string(flag)
		}
	}
	p.require(strings.Trim(flags, known) == "")
	if strings.HasSuffix(n.Flags, "x") {
		p.fail(sqlerr.Unsupported(`the XQuery flag "x"`))
	}
	// XQuery's s lets a dot match a newline, and its m lets ^ and $ match at one.
	options := "pnsw"[2*strings.Count(n.Flags, "s")+strings.Count(n.Flags, "m"):][:1]
	if strings.HasSuffix(n.Flags, "q") {
		options = "q"
	}
	if strings.HasPrefix(n.Flags, "i") {
		options += "i"
	}
	var err error
	if n.Matcher, err = regex.Compile(n.Text, options); err != nil {
		p.fail(err)
	}
}

func (p *parser) unary() *Node {
	switch sign := p.tokens[0].text; {
	case p.accept("+") || p.accept("-"):
		operand := p.checked(p.unary(), false)
		if operand.Op != Literal || jsontext.KindOf(operand.Text) != jsontext.Number {
			return &Node{Op: Sign, Text: sign, Args: []*Node{operand}}
		}
		return p.value(token{number, strings.TrimPrefix(strings.TrimPrefix(sign, "+")+operand.Text, "--")})
	case p.accept("!"):
		if p.accept("exists") {
			return &Node{Op: Not, Args: []*Node{{Op: Exists, Args: []*Node{p.enclosed(false)}}}}
		}
		return &Node{Op: Not, Args: []*Node{p.enclosed(true)}}
	case p.accept("exists"):
		return &Node{Op: Exists, Args: []*Node{p.enclosed(false)}}
	}
	n := p.primary()
	for step := p.step(); step != nil; step = p.step() {
		step.Args, n = slices.Insert(step.Args, 0, n), step
	}
	return n
}

func (p *parser) primary() *Node {
	switch text := p.tokens[0].text; {
	case p.accept("$"):
		return &Node{Op: Document, Text: "$"}
	case p.accept("@"):
		if p.filters == 0 {
			p.fail(sqlerr.New(sqlerr.SyntaxError, "@ is not allowed in root expressions"))
		}
		return &Node{Op: Current, Text: "@"}
	case p.accept("last"):
		if p.subscripts == 0 {
			p.fail(sqlerr.New(sqlerr.SyntaxError, "LAST is allowed only in array subscripts"))
		}
		return &Node{Op: Last, Text: "last"}
	case (text == "true" || text == "false" || text == "null") && p.accept(text):
		return &Node{Text: text}
	case !p.accept("("):
		return p.value(p.take(number, quoted, variable))
	}
	n := p.operators(0)
	p.expect(")")
	if p.accept("is") {
		p.expect("unknown")
		return &Node{Op: IsUnknown, Args: []*Node{p.checked(n, true)}}
	}
	return n
}

func (p *parser) value(t token) *Node {
	switch t.kind {
	case variable:
		return &Node{Op: Variable, Text: t.text}
	case number:
		d, err := p.readNumber(t.text)
		if err != nil {
			p.fail(err)
			break
		}
		n := &Node{Text: d.String()}
		p.digits += len(n.Text)
		if p.digits > maxBytes {
			p.fail(errTooLong)
		}
		return n
	}
	return &Node{Text: quote(t.text)}
}

// step reads an accessor, without what it applies to, or gives nil.
func (p *parser) step() *Node {
	switch {
	case p.accept("?"):
		p.filters++
		defer func() { p.filters-- }()
		return &Node{Op: Filter, Args: []*Node{p.enclosed(true)}}
	case p.accept("["):
		defer p.expect("]")
		return p.elements()
	case !p.accept("."):
		return nil
	case p.accept("*"):
		return &Node{Op: AnyMember}
	case p.accept("**"):
		return p.descendants()
	}
	name := p.take(word, quoted)
	if name.kind == word && p.accept("(") {
		return p.method(strings.ToLower(name.text))
	}
	return &Node{Op: Member, Text: name.text}
}

func (p *parser) elements() *Node {
	if p.accept("*") {
		return &Node{Op: AnyElement}
	}
	n := &Node{Op: Elements}
	for p.subscripts++; n.Args == nil || p.accept(","); {
		n.Args = append(n.Args, p.checked(p.operators(0), false), nil)
		if p.accept("to") {
			n.Args[len(n.Args)-1] = p.checked(p.operators(0), false)
		}
	}
	p.subscripts--
	return n
}

func (p *parser) descendants() *Node {
	level := func() int {
		if p.accept("last") {
			return LastLevel
		}
		n, err := strconv.ParseInt(p.take(number).text, 0, 32)
		p.require(err == nil)
		return int(n)
	}
	n := &Node{Op: Descendants, To: LastLevel}
	if p.accept("{") {
		n.From = level()
		n.To = n.From
		if p.accept("to") {
			n.To = level()
		}
		p.expect("}")
	}
	return n
}

// methods holds the most arguments that each takes.
var methods = map[string]int{
	"abs": 0, "bigint": 0, "boolean": 0, "ceiling": 0, "double": 0, "floor": 0, "integer": 0, "keyvalue": 0, "number": 0, "size": 0,
	"string": 0, "type": 0, "decimal": 2, "date": 0, "datetime": 1, "time": 1, "time_tz": 1, "timestamp": 1, "timestamp_tz": 1,
}

func (p *parser) method(name string) *Node {
	n := &Node{Op: Method, Text: name}
	for p.err == nil && !p.accept(")") {
		if n.Args != nil {
			p.expect(",")
		}
		arg := p.unary()
		// A format is a string, and the rest are integers, of which only decimal's may be negative.
		integer := strings.Trim(arg.Text, "0123456789") == "" || name == "decimal" && strings.Trim(arg.Text, "-0123456789") == ""
		p.require(arg.Op == Literal && (name == "datetime" && arg.Text[0] == '"' || name != "datetime" && integer))
		n.Args = append(n.Args, arg)
	}
	most, known := methods[name]
	p.require(known && len(n.Args) <= most)
	return n
}
