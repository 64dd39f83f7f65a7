// Package collation names the orders of text, and makes the keys that sort in them.
//
// Every collation is deterministic: strings are equal only if their bytes are. So one never changes
// what is equal, hashed or stored, and only what is less.
package collation

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// These order by code point. They differ in what counts as a letter: any of Unicode's, or those of ASCII alone.
var (
	unicodeLetters = []string{"pg_c_utf8", "C.utf8", "C.UTF-8"}
	asciiLetters   = []string{"C", "POSIX", "ucs_basic"}
)

// ICUSuffix makes the name of a collation from that of an ICU locale.
const ICUSuffix = "-x-icu"

var libcName = regexp.MustCompile(`^([a-z]{2,3}_[A-Z]{2})(\.(?i:utf-?8))?$`)

// KnowsOnlyASCII reports whether a collation takes no other character for a letter.
func KnowsOnlyASCII(name string) bool { return slices.Contains(asciiLetters, name) }

// Locale returns the language tag by which a collation orders text, or nothing if it orders by code point, as the empty name does.
// It does not check the name.
func Locale(name string) string {
	switch {
	case name == "" || slices.Contains(unicodeLetters, name) || KnowsOnlyASCII(name):
		return ""
	case name == "unicode":
		return "und"
	}
	tag, _, _ := strings.Cut(strings.TrimSuffix(name, ICUSuffix), ".")
	return strings.ReplaceAll(tag, "_", "-")
}

// Check refuses a name that is no collation's, or that asks for what the library would ignore.
func Check(name string) error {
	if slices.Contains(unicodeLetters, name) || KnowsOnlyASCII(name) {
		return nil
	}
	locale := Locale(name)
	tag, err := language.Parse(locale)
	switch {
	case err != nil || name != "unicode" && !strings.HasSuffix(name, ICUSuffix) && !libcName.MatchString(name):
		return sqlerr.New(sqlerr.UndefinedObject, `collation "%s" for encoding "UTF8" does not exist`, name)
	case len(tag.Extensions()) > 0:
		return sqlerr.Unsupported(`the keywords of the locale "%s"`, locale)
	}
	return nil
}

// Listed returns the names that a catalog should show, which are fewer than Check takes: for each language
// that has an order of its own, ICU's name, and ICU's and libc's for its likeliest region.
func Listed() []string {
	names := slices.Concat(asciiLetters, unicodeLetters, []string{"unicode", "und" + ICUSuffix})
	for _, tag := range collate.Supported() {
		base, _ := tag.Base()
		region, _ := tag.Region()
		for _, locale := range []string{base.String(), base.String() + "-" + region.String()} {
			names = append(names, locale+ICUSuffix)
		}
		if libc := base.String() + "_" + region.String(); libcName.MatchString(libc) {
			names = append(names, libc, libc+".utf8", libc+".UTF-8")
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
