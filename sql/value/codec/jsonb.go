package codec

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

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
	c.at = jsontext.AfterSpace(c.text, c.at)
	if c.at == len(c.text) {
		return 0
	}
	return c.text[c.at]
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
	written := c.take(jsontext.NumberLength(c.text[c.at:]))
	if written == "" {
		return errNotJSON
	}
	respell := strings.HasPrefix(written, "-0") || len(written) > maxFractionDigits
	for i := range len(written) {
		respell = respell || written[i] > '9'
	}
	if respell {
		d, err := ParseDecimal(written)
		if err != nil {
			return err
		}
		written = d.String()
		if err := c.makeRoom(len(written)); err != nil {
			return err
		}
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
	rest := c.text[c.at:]
	if end := jsontext.PlainLength(rest, 1); end < len(rest) && rest[end] == '"' {
		c.out = append(c.out, c.take(end+1)...)
		return rest[1:end], nil
	}
	quoted := c.take(max(jsontext.QuotedLength(rest), 0))
	if jsontext.Validate(quoted) != nil {
		return "", errNotJSON
	}
	text, err := jsontext.Unquote(quoted)
	c.out = jsontext.AppendQuoted(c.out, text)
	return text, err
}

// more takes what comes before an item of a container, or else its closer, and reports whether an item follows.
func (c *canonicalizer) more(first bool, closer byte) (bool, error) {
	switch next := c.peek(); {
	case next == closer:
		c.out = append(c.out, c.take(1)...)
		return false, nil
	case first:
		return true, nil
	case next == ',':
		c.out, c.at = append(c.out, ", "...), c.at+1
		return true, nil
	}
	return false, errNotJSON
}

func (c *canonicalizer) array(depth int) error {
	c.out = append(c.out, c.take(1)...)
	for first := true; ; first = false {
		if more, err := c.more(first, ']'); !more {
			return err
		}
		if err := c.value(depth + 1); err != nil {
			return err
		}
	}
}

// member is a key, and where it has been written with its value.
type member struct {
	key        string
	start, end int
}

func compareKeys(a, b member) int {
	if len(a.key) != len(b.key) {
		return len(a.key) - len(b.key)
	}
	return strings.Compare(a.key, b.key)
}

func (c *canonicalizer) object(depth int) error {
	c.out = append(c.out, c.take(1)...)
	members, ordered := make([]member, 0, 16), true
	for {
		more, err := c.more(len(members) == 0, '}')
		if !more {
			if err == nil && !ordered {
				err = c.makeRoom(len(c.out) - members[0].start)
				c.reorder(members)
			}
			return err
		}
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
		c.out, c.at = append(c.out, ": "...), c.at+1
		if err := c.value(depth + 1); err != nil {
			return err
		}
		m.end, ordered = len(c.out), ordered && (len(members) == 0 || compareKeys(members[len(members)-1], m) < 0)
		members = append(members, m)
	}
}

// reorder rewrites the object that the output ends with. The last of equal keys wins.
func (c *canonicalizer) reorder(members []member) {
	start, end := members[0].start, len(c.out)
	slices.SortFunc(members, func(a, b member) int { return cmp.Or(compareKeys(a, b), b.start-a.start) })
	for i, m := range members {
		if i == 0 || m.key != members[i-1].key {
			c.out = append(appendIf(c.out, i > 0, ", "), c.out[m.start:m.end]...)
		}
	}
	c.out = append(append(c.out[:start], c.out[end:]...), '}')
}
