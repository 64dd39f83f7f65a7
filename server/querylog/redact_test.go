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
		"SELECT * FROM events WHERE kind IN ('reset_password', 'change password', 'password: ') AND note = 'x'",
		"CREATE FUNCTION f() RETURNS text AS $$ SELECT 'reset_password' $$ LANGUAGE sql",
		"UPDATE account SET password = old_password WHERE password = $1",
		"UPDATE account SET kind = 'reset_password', password=|'x'",
		"UPDATE account SET password = |crypt('x', salt)",
		`ALTER ROLE "a;b" PASSWORD|'x'`,
		"SELECT 'unclosed, password |'x'",
		"SELECT set_config('app.password', |'x', false)",
		`SELECT '{"password": |"x"}'::jsonb`,
		"CREATE SUBSCRIPTION s CONNECTION 'host=db password=|x' PUBLICATION p",
		"CREATE SUBSCRIPTION s CONNECTION 'host=db password=|''x y''' PUBLICATION p",
		"CREATE SUBSCRIPTION s CONNECTION $$host=db password=|x options='-c a=b'$$ PUBLICATION p",
		"CREATE SUBSCRIPTION s CONNECTION 'postgres://db/app?password=|x' PUBLICATION p",
	} {
		if got, want := SecretAt(strings.Replace(marked, "|", "", 1)), strings.Index(marked, "|"); got != want {
			t.Errorf("%s: got %d, want %d", marked, got, want)
		}
	}
}
