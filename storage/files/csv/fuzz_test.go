package csv

import (
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// badBytes matches what an error shows of a broken character, which stops where the input read so far does.
var badBytes = regexp.MustCompile(`( 0x[0-9a-f]{2})+;`)

// The rows, or the error, do not depend on how the input arrives or where it is cut into morsels.
func FuzzRead(f *testing.F) {
	for i, test := range readTests {
		f.Add(uint8(i), test.input)
	}
	f.Fuzz(func(t *testing.T, like uint8, input string) {
		env, chosen := function.NewEnv(t.Context()), readTests[int(like)%len(readTests)].options
		whole := describe(env, mustFormat(t, From, testColumns, chosen), Source{Input: strings.NewReader(input), MorselRows: 1000})
		cut := describe(env, mustFormat(t, From, testColumns, chosen), Source{Input: iotest.OneByteReader(strings.NewReader(input)), MorselRows: 1})
		if badBytes.ReplaceAllString(whole, "") != badBytes.ReplaceAllString(cut, "") || strings.HasPrefix(whole, string(sqlerr.InternalError)) {
			t.Fatalf("(%s) %q\nwhole: %q\n  cut: %q", chosen, input, whole, cut)
		}
	})
}
