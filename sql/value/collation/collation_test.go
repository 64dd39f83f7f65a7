package collation

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"pgregory.net/rapid"
)

func TestKeysSortAsTheLibraryCompares(t *testing.T) {
	pieces := rapid.SampledFrom(strings.Split("a|A|á|ä|å|aa|ae|æ|b|c|ch|h|d|dz|s|ß|o|ô|é|z|1| |-|\u00ad|\u0301|ł|Ж|日|😀", "|"))
	word := rapid.Map(rapid.SliceOfN(pieces, 0, 4), func(parts []string) string { return strings.Join(parts, "") })
	for _, locale := range []string{"und", "cs", "da", "hu", "fr-CA"} {
		keyer, library := NewKeyer(locale), collate.New(language.Make(locale))
		rapid.Check(t, func(t *rapid.T) {
			words := rapid.SliceOfN(word, 8, 8).Draw(t, "words")
			for _, a := range words {
				for _, b := range words {
					var buffer collate.Buffer
					want := cmp.Or(bytes.Compare(library.KeyFromString(&buffer, a), library.KeyFromString(&buffer, b)), strings.Compare(a, b))
					if got := bytes.Compare(keyer.AppendKey(nil, a), keyer.AppendKey(nil, b)); got != want {
						t.Fatalf("%s: %q and %q compare as %d, want %d", locale, a, b, got, want)
					}
				}
			}
		})
	}
}

// The orders are those of ICU 78.
func TestLocalesHaveTheirOwnOrders(t *testing.T) {
	for name, sorted := range map[string]string{
		"unicode": "_a -a 10 9 a A á ä-z Ab b Z", "en_US.UTF-8": "a A äb az b", "sv-SE-x-icu": "a z å ä ö", "es_MX.utf8": "n nz ña o",
		"cs-x-icu": "c cz h ch i", "de_AT": "Mueller Muffler Müller", "pl-x-icu": "l lz ła m", "nb_NO.UTF-8": "a z æ ø å",
	} {
		keyer, want := NewKeyer(Locale(name)), strings.Fields(sorted)
		got := slices.SortedFunc(slices.Values(want), func(a, b string) int { return bytes.Compare(keyer.AppendKey(nil, a), keyer.AppendKey(nil, b)) })
		if err := Check(name); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestNames(t *testing.T) {
	for _, name := range Listed() {
		if err := Check(name); err != nil {
			t.Errorf("%s is listed, and refused: %v", name, err)
		}
	}
	for _, name := range []string{"", "c", "en", "english", "en_US.ISO8859-1", "xx_YY", "-x-icu", ".", "en-u-kf-upper-x-icu"} {
		if Check(name) == nil {
			t.Errorf("%q is taken for a collation", name)
		}
	}
}

func BenchmarkKey(b *testing.B) {
	for _, name := range []string{"Jürgen Müller", "Łukasz Wałęsa"} {
		b.Run(name, func(b *testing.B) {
			keyer, key := NewKeyer("en-US"), make([]byte, 0, 100)
			for b.Loop() {
				keyer.AppendKey(key, name)
			}
		})
	}
}
