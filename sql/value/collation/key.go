package collation

import (
	"bytes"
	"sync"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// Keyer makes the keys of one locale. It is not safe for concurrent use.
type Keyer struct {
	collator *collate.Collator
	buffer   collate.Buffer
	latin    *latinWeights
	scratch  weights
}

// NewKeyer takes what Locale gave for a name that has been checked.
func NewKeyer(locale string) *Keyer {
	tag := language.Make(locale)
	if base, _ := tag.Base(); base.String() == "nb" || base.String() == "no" { // the library finds Norwegian's order only under Nynorsk
		tag = language.Make("nn")
	}
	k := &Keyer{collator: collate.New(tag)}
	k.latin = latinTables.of(locale, k.weighLatin)
	return k
}

// AppendKey appends bytes that sort as text does. Those of different texts differ.
func (k *Keyer) AppendKey(dst []byte, text string) []byte {
	w := &k.scratch
	if !k.latin.weigh(w, text) {
		w = k.weigh(text)
	}
	return append(w.appendKey(dst), text...)
}

// weights are a text's at the levels of the Unicode Collation Algorithm: letters, accents and case.
type weights [3][]byte

// levelEnd separates the levels in the library's keys, and sorts below any weight.
var levelEnd = []byte{0, 0}

// weigh asks the library. The result lasts until the next call.
func (k *Keyer) weigh(text string) *weights {
	k.buffer.Reset()
	key := k.collator.KeyFromString(&k.buffer, text)
	var w weights
	for level := range w[:2] {
		end := 0
		for !bytes.HasPrefix(key[end:], levelEnd) {
			end += 2
			if level == 0 && key[end-2] >= 0x80 { // a primary weight of three bytes
				end++
			}
		}
		w[level], key = key[:end], key[end+len(levelEnd):]
	}
	w[2] = key
	return &w
}

// unaccented is the least secondary weight, which most letters have.
var unaccented = []byte{0, 0x20}

// appendKey leaves out the last letters' lack of accents, which is a third of most keys and decides nothing.
func (w *weights) appendKey(dst []byte) []byte {
	accents := w[1]
	for bytes.HasSuffix(accents, unaccented) {
		accents = accents[:len(accents)-len(unaccented)]
	}
	dst = append(append(append(append(dst, w[0]...), levelEnd...), accents...), levelEnd...)
	return append(append(dst, w[2]...), 0)
}

// latinWeights has those of each character of Latin-1, so that most Western text needs no call of the library.
type latinWeights struct {
	alone [256]weights
	// joins marks the pairs whose weights are not those of one and then the other, as with "ch" in Czech.
	joins [256][256]bool
}

// latinCache keeps the tables of the locales in use, since making one takes some milliseconds.
type latinCache struct {
	mutex    sync.Mutex
	byLocale map[string]func() *latinWeights
}

var latinTables latinCache

func (c *latinCache) of(locale string, build func() *latinWeights) *latinWeights {
	const maxLocales = 64
	c.mutex.Lock()
	table := c.byLocale[locale]
	if table == nil {
		if len(c.byLocale)%maxLocales == 0 {
			c.byLocale = map[string]func() *latinWeights{}
		}
		table = sync.OnceValue(build)
		c.byLocale[locale] = table
	}
	c.mutex.Unlock()
	return table()
}

func (k *Keyer) weighLatin() *latinWeights {
	table := &latinWeights{}
	for r := range table.alone {
		for level, bytesOf := range k.weigh(string(rune(r))) {
			table.alone[r][level] = bytes.Clone(bytesOf)
		}
	}
	for first := range table.joins {
		for second := range table.joins[first] {
			for level, together := range k.weigh(string([]rune{rune(first), rune(second)})) {
				rest, starts := bytes.CutPrefix(together, table.alone[first][level])
				if !starts || !bytes.Equal(rest, table.alone[second][level]) {
					table.joins[first][second] = true
				}
			}
		}
	}
	return table
}

// weigh sets w, or reports that the text needs the library.
func (t *latinWeights) weigh(w *weights, text string) bool {
	letters, accents, cases := w[0][:0], w[1][:0], w[2][:0]
	previous := rune(0)
	for _, r := range text {
		if r > 0xff || t.joins[previous][r] {
			return false
		}
		own := &t.alone[r]
		if len(own[0]) == 2 && len(own[1]) == 2 && len(own[2]) == 1 { // nearly all; naming the bytes saves three calls
			letters, accents, cases = append(letters, own[0][0], own[0][1]), append(accents, own[1][0], own[1][1]), append(cases, own[2][0])
		} else {
			letters, accents, cases = append(letters, own[0]...), append(accents, own[1]...), append(cases, own[2]...)
		}
		previous = r
	}
	*w = weights{letters, accents, cases}
	return true
}
