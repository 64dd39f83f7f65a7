package json

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/jsonpath"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/memory"
)

// origin is a value that a path takes items from: the document, the variables, or a pair that keyvalue made.
// An object's id is made of its origin's number and of where it would lie in PostgreSQL's binary form of that.
type origin struct {
	text   string
	number int64
	// offsets, made when first needed, has each object under its first byte in text.
	offsets map[*byte]int
}

func (o *origin) idOf(ctx context.Context, object string) int64 {
	const idsPerOrigin = 10_000_000_000
	if len(object) == len(o.text) {
		return o.number * idsPerOrigin
	}
	if o.offsets == nil {
		o.offsets = map[*byte]int{}
		o.layOut(ctx, o.text, 0)
	}
	return o.number*idsPerOrigin + int64(o.offsets[unsafe.StringData(object)])
}

// layOut returns where a value that is put at an offset ends. Numbers and containers are aligned to a word.
// A container has a word of its own and one for each child, and then the children, keys before values.
func (o *origin) layOut(ctx context.Context, value string, at int) int {
	const word = 4
	kind, aligned := jsontext.KindOf(value), (at+word-1)&-word
	switch kind {
	case jsontext.Null, jsontext.Boolean:
		return at
	case jsontext.String:
		text, _ := jsontext.Unquote(value)
		return at + len(text)
	case jsontext.Number:
		return aligned + word + numericSize(value)
	}
	children := slices.Collect(jsontext.Elements(value))
	at, stride := aligned+word*(1+len(children)), 1
	if kind == jsontext.Object {
		o.offsets[unsafe.StringData(value)], stride = aligned, 2
	}
	for first := range stride {
		for i := first; i < len(children) && ctx.Err() == nil; i += stride {
			at = o.layOut(ctx, children[i], at)
		}
	}
	return at
}

// numericSize is the bytes of PostgreSQL's numeric: two for each four digits from the point, less
// the zeros at either end, and two for the scale and weight, or four if those are large.
func numericSize(number string) int {
	const shortLimit = 64
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(number, "-"), ".")
	digits := strings.Repeat("0", -len(whole)&3) + whole + fraction
	groups, weight := 0, 0
	if first := strings.IndexAny(digits, "123456789"); first >= 0 {
		groups, weight = strings.LastIndexAny(digits, "123456789")/4-first/4+1, (len(whole)-1)/4-first/4
	}
	if len(fraction) >= shortLimit || weight >= shortLimit {
		return 4 + 2*groups
	}
	return 2 + 2*groups
}

// enter emits an item of another origin.
func (q *query) enter(o *origin, item string, emit sink) error {
	outer := q.origin
	q.origin = o
	err := emit(item)
	q.origin = outer
	return err
}

func (q *query) keyValues(n *jsonpath.Node, object string, emit sink) error {
	if jsontext.KindOf(object) != jsontext.Object {
		return sqlerr.New(sqlerr.JSONObjectNotFound, "jsonpath item method .keyvalue() can only be applied to an object")
	}
	id := q.origin.idOf(q.env.Context, object)
	for key, value := range jsontext.Members(object) {
		if err := memory.ClaimHeap(2 * (len(key) + len(value))); err != nil { // a chain of these has a copy for each
			return err
		}
		pair := origin{text: fmt.Sprintf(`{"id": %d, "key": %s, "value": %s}`, id, key, value), number: q.origins}
		if n != q.probed { // a pair that nothing looks at takes no number
			q.origins++
		}
		if err := q.enter(&pair, pair.text, emit); err != nil {
			return err
		}
	}
	return nil
}
