package codec

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unsafe"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/memory"
)

// AppendJSONB checks JSON and appends it as jsonb holds it: keys are unique and
// ordered by length and then bytes, and space, escapes and numbers have one spelling.
func AppendJSONB(dst []byte, text string) ([]byte, error) {
	return AppendJSONBUntil(context.Background(), dst, text)
}

// AppendJSONBUntil is AppendJSONB that gives up when ctx ends.
func AppendJSONBUntil(ctx context.Context, dst []byte, text string) ([]byte, error) {
	c := canonicalizer{ctx: ctx, text: text, out: memory.Grow(dst, len(text))}
	err := c.value(0)
	if err == nil && (c.peek() != 0 || c.at < len(text)) {
		err = errNotJSON
	}
	if err != nil {
		return dst, cmp.Or(jsontext.Validate(text), err)
	}
	return c.out, nil
}

// errNotJSON is never shown: Validate says what is wrong, in PostgreSQL's words.
var errNotJSON = errors.New("the text is not JSON")

// canonicalizer checks and rewrites a text in one pass.
type canonicalizer struct {
	ctx  context.Context
	text string
	at   int
	out  []byte
}

// peek passes over space and returns the byte after it, or 0.
func (c *canonicalizer) peek() byte {
	for ; c.at < len(c.text); c.at++ {
		if b := c.text[c.at]; b > ' ' || b != ' ' && b != '\n' && b != '\r' && b != '\t' {
			return b
		}
	}
	return 0
}

func (c *canonicalizer) take(n int) string {
	c.at += n
	return c.text[c.at-n : c.at]
}

func (c *canonicalizer) value(depth int) (err error) {
	switch first := c.peek(); {
	case depth > jsontext.MaxDepth:
		return errNotJSON
	case first == '"':
		_, err = c.string()
		return err
	case first == '[':
		return c.array(depth)
	case first == '{':
		return c.object(depth)
	case first <= '9':
		return c.number()
	}
	for _, word := range [...]string{"true", "false", "null"} {
		if strings.HasPrefix(c.text[c.at:], word) {
			c.out = append(c.out, c.take(len(word))...)
			return nil
		}
	}
	return errNotJSON
}

func (c *canonicalizer) number() error {
	start := c.at
	written := c.take(jsontext.NumberLength(c.text[start:]))
	if written == "" {
		return errNotJSON
	}
	respell := strings.HasPrefix(written, "-0") || len(written) > maxFractionDigits
	for i := range len(written) {
		respell = respell || written[i] > '9'
	}
	if !respell {
		c.out = jsontext.AppendPiece(c.out, c.text, start, c.at)
		return nil
	}
	d, err := ParseDecimal(written)
	if err != nil {
		return err
	}
	written = d.String()
	if err := c.makeRoom(len(written)); err != nil {
		return err
	}
	c.out = append(c.out, written...)
	return nil
}

// makeRoom comes before the two steps that can take more than their share of the text does: writing
// out an exponent, and moving an object's members, which is done again for each object around it.
func (c *canonicalizer) makeRoom(bytes int) error {
	c.out = memory.Grow(c.out, bytes)
	if len(c.out)+bytes <= function.LongValue {
		return nil
	}
	return c.ctx.Err()
}

// string also returns its text.
func (c *canonicalizer) string() (string, error) {
	start := c.at
	if end := jsontext.PlainLength(c.text, start+1); end < len(c.text) && c.text[end] == '"' {
		c.out, c.at = jsontext.AppendPiece(c.out, c.text, start, end+1), end+1
		return c.text[start+1 : end], nil
	}
	quoted := c.take(max(jsontext.QuotedLength(c.text[start:]), 0))
	if jsontext.Validate(quoted) != nil {
		return "", errNotJSON
	}
	text, err := jsontext.Unquote(quoted)
	c.out = jsontext.AppendQuoted(c.out, text)
	return text, err
}

// open takes the bracket that starts a container, and reports whether an item follows.
func (c *canonicalizer) open(closer byte) bool {
	c.out, c.at = append(c.out, c.text[c.at]), c.at+1
	return c.peek() != closer
}

// more takes the comma after an item, if there is one.
func (c *canonicalizer) more() bool {
	if c.peek() != ',' {
		return false
	}
	c.out, c.at = append(c.out, ',', ' '), c.at+1
	return true
}

func (c *canonicalizer) close(closer byte) error {
	if c.peek() != closer {
		return errNotJSON
	}
	c.out, c.at = append(c.out, closer), c.at+1
	return nil
}

func (c *canonicalizer) array(depth int) error {
	for more := c.open(']'); more; more = c.more() {
		if err := c.value(depth + 1); err != nil {
			return err
		}
	}
	return c.close(']')
}

// member is a key, and where it has been written with its value.
type member struct {
	key        string
	start, end int
}

func keyPrecedes(a, b string) bool {
	switch {
	case len(a) != len(b):
		return len(a) < len(b)
	case a != "" && a[0] != b[0]:
		return a[0] < b[0]
	}
	return a < b
}

// fewMembers are kept in order as they come. More would take quadratic time, and are sorted at the end.
const fewMembers = 16

func (c *canonicalizer) object(depth int) (err error) {
	members, first, ordered := make([]member, 0, fewMembers), len(c.out)+1, true
	for more := c.open('}'); more; more = c.more() {
		m := member{start: len(c.out)}
		if c.peek() != '"' {
			return errNotJSON
		}
		if m.key, err = c.string(); err != nil {
			return err
		}
		if c.peek() != ':' {
			return errNotJSON
		}
		c.out, c.at = append(c.out, ':', ' '), c.at+1
		if err := c.value(depth + 1); err != nil {
			return err
		}
		m.end, members = len(c.out), append(members, m)
		at := len(members) - 1
		for ; at > 0 && !keyPrecedes(members[at-1].key, m.key) && len(members) <= fewMembers; at-- {
			members[at] = members[at-1]
		}
		ordered = ordered && at == len(members)-1 && (at == 0 || keyPrecedes(members[at-1].key, m.key))
		members[at] = m
	}
	if !ordered {
		if err := c.reorder(members, first); err != nil {
			return err
		}
	}
	return c.close('}')
}

// reorder rewrites the members that the output ends with, from an offset on. The last of equal keys wins.
func (c *canonicalizer) reorder(members []member, start int) error {
	end := len(c.out)
	if err := c.makeRoom(end - start); err != nil {
		return err
	}
	if len(members) > fewMembers {
		slices.SortFunc(members, func(a, b member) int {
			return cmp.Or(len(a.key)-len(b.key), strings.Compare(a.key, b.key), b.start-a.start)
		})
	}
	out, written := c.out, unsafe.String(&c.out[0], cap(c.out))
	for i := range members {
		if m := &members[i]; i == 0 {
			out = jsontext.AppendPiece(out, written, m.start, m.end)
		} else if m.key != members[i-1].key {
			out = jsontext.AppendPiece(append(out, ',', ' '), written, m.start, m.end)
		}
	}
	c.out = append(out[:start], out[end:]...)
	return nil
}
