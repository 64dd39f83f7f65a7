package text

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func TestIndexAgreesWithStrings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, needle := rapid.StringMatching("[`ab]{20,190}").Draw(t, "s"), rapid.StringMatching("[`ab]{0,5}").Draw(t, "needle")
		if got, want := index(s, needle), strings.Index(s, needle); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

func TestLikeAgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := rapid.StringMatching(`%?[abé%_]{0,5}%?`).Draw(t, "pattern")
		subjects := rapid.SliceOfN(rapid.StringMatching(`[abé]{0,7}`), 1, 40).Draw(t, "subjects")
		oracle := regexp.MustCompile("^" + strings.NewReplacer("%", ".*", "_", ".").Replace(source) + "$")
		column := vector.NewBuilder(types.Text, nil)
		column.AppendStrings(append([]string{"abab"}, subjects...))
		adjacent, got := column.Vector().Slice(1, column.Len()), make([]bool, len(subjects))
		compileLike(source, dialect{}).matchAll(&adjacent, got)
		for i, s := range subjects {
			if got[i] != oracle.MatchString(s) {
				t.Fatalf("%q LIKE %q gives %v", s, source, got[i])
			}
		}
	})
}

func TestFoldedLikeAgreesWithLowering(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := rapid.StringMatching(`%[aIké@%_]{0,3}%`).Draw(t, "pattern")
		subjects := rapid.SliceOfN(rapid.StringMatching("[aAiIkKéÉ@`]{0,7}[\u0130\u212aa-z]?"), 1, 40).Draw(t, "subjects")
		column, got := vector.NewBuilder(types.Text, nil), make([]bool, len(subjects))
		column.AppendStrings(subjects)
		compileLike(source, dialect{foldCase: true}).matchAll(column.Vector(), got)
		for i, s := range subjects {
			if got[i] != compileLike(strings.ToLower(source), dialect{}).matches(strings.ToLower(s)) {
				t.Fatalf("%q ILIKE %q gives %v", s, source, got[i])
			}
		}
	})
}
