package server_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

func TestAWriteThroughAViewShowsNoMoreThanTheView(t *testing.T) {
	admin, reader := startWithReader(t)
	admin.expect(`CREATE TABLE staff (id int PRIMARY KEY, pay int CHECK (pay > 0), secret text);
		INSERT INTO staff VALUES (1, 10, 'hidden'), (2, 500, 'hidden');
		CREATE VIEW juniors AS SELECT id, pay FROM staff WHERE pay < 100 WITH CHECK OPTION;
		CREATE VIEW own WITH (security_invoker) AS TABLE staff;
		GRANT SELECT, UPDATE (pay) ON juniors TO PUBLIC; GRANT ALL ON own TO PUBLIC`, "")
	reader.expect("UPDATE juniors SET pay = pay + 1 RETURNING *", "1|11")
	reader.expect("UPDATE juniors SET pay = 12 WHERE 1 / (pay - 500) = 0 RETURNING id", "1")
	for _, refused := range []string{"UPDATE juniors SET id = 3", "DELETE FROM juniors", "INSERT INTO juniors VALUES (3, 1)", "DELETE FROM own"} {
		reader.expect(refused, "42501")
	}
	admin.expect("GRANT INSERT ON juniors TO PUBLIC", "")
	reader.expect("INSERT INTO juniors VALUES (1, 1), (3, 3) ON CONFLICT (id) DO UPDATE SET pay = 13 RETURNING pay", "13; 3")
	reader.expect("INSERT INTO juniors VALUES (2, 1) ON CONFLICT (id) DO UPDATE SET pay = 1 WHERE juniors.pay < 0", "42501")
	for _, sql := range []string{"UPDATE juniors SET pay = 200", "UPDATE juniors SET pay = 0"} {
		_, err := reader.Exec(t.Context(), sql)
		if failure, is := errors.AsType[*pgconn.PgError](err); !is || strings.Contains(failure.Detail, "hidden") {
			t.Errorf("%s gave %#v", sql, err)
		}
	}
}
