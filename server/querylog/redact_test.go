package querylog

import (
	"strings"
	"testing"
)

func TestSecretAt(t *testing.T) {
	// The secret starts at the bar, if there is one.
	for _, marked := range []string{
		"CREATE USER u PASSWORD |'x' LOGIN",
		`CREATE /* a; b */ ROLE u PASSWORD |"x"`,
		"ALTER ROLE \"a;b\" PASSWORD\n|$$x$$",
		"SET app.password TO |'x'",
		"COPY t FROM 's3://|key:secret@bucket/file'",
		"CREATE TABLE account (\"user\" text, password text)",
		"SELECT password FROM account WHERE site = 'https://example.org/@me'",
	} {
		if got, want := SecretAt(strings.Replace(marked, "|", "", 1)), strings.Index(marked, "|"); got != want {
			t.Errorf("%s: got %d, want %d", marked, got, want)
		}
	}
}
