package auth

import (
	"strings"
	"unicode/utf8"

	"github.com/xdg-go/stringprep"
	"golang.org/x/text/unicode/norm"
)

// saslprep returns the bytes of a password that are hashed. It follows PostgreSQL and libpq where they depart from RFC 4013, since
// both ends must agree: a space that could also be dropped is a space, the characters are tested before they are normalized,
// and a password that is refused, or of which nothing is left, is taken as it is.
func saslprep(password string) string {
	tests := stringprep.SASLprep
	tests.Mappings, tests.Normalize = nil, false
	mapped := strings.Map(func(r rune) rune {
		if stringprep.TableC1_2.Contains(r) {
			return ' '
		} else if _, dropped := stringprep.TableB1.Map(r); dropped {
			return -1
		}
		return r
	}, password)
	if _, err := tests.Prepare(mapped); err != nil || mapped == "" || !utf8.ValidString(password) {
		return password
	}
	return norm.NFKC.String(mapped)
}
