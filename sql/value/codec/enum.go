package codec

import (
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// translator looks up one side of an enum's members by the other. It remembers
// only those that it meets, so that making one stays cheap however many there are.
func translator(enum *types.Definition, sides func(types.Member) (from, to string)) func(string) (string, bool) {
	known := map[string]string{}
	return func(given string) (string, bool) {
		if to, found := known[given]; found {
			return to, true
		}
		for _, member := range enum.Members {
			if from, to := sides(member); from == given {
				known[from] = to
				return to, true
			}
		}
		return "", false
	}
}

func enumParser(env *function.Env, t types.Type) *Parser {
	keyOf := translator(t.Defined, func(m types.Member) (string, string) { return m.Label, m.Key })
	return bytesParser(func(dst []byte, label string) ([]byte, error) {
		key, found := keyOf(label)
		if !found {
			return dst, sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input value for enum %s: "%s"`, t, strings.Clone(label))
		}
		return append(dst, key...), env.CheckCommitted(t.Defined, types.Member{Key: key, Label: label})
	})
}

// enumPrinter shows the key of a member that the type does not list, which only storage's own messages can meet.
func enumPrinter(t types.Type) *Printer {
	labelOf := translator(t.Defined, func(m types.Member) (string, string) { return m.Key, m.Label })
	return bytesPrinter(func(dst []byte, key string) []byte {
		if label, found := labelOf(key); found {
			return append(dst, label...)
		}
		return append(dst, key...)
	})
}
