package faults_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/storage/txn/txntest"
	"github.com/shoaldb/shoal/tests/rig"
)

var (
	privilegesOn  = flag.String("privileges-postgres", "", "check the table of privileges against the PostgreSQL at this `URL`, not Shoal")
	allPrivileges = flag.Bool("privileges-all", false, "also try each statement with and without each privilege that it is not said to take")
)

// privilege is a column of the table: something that the user may have or lack.
type privilege struct{ name, grant string }

// everyPrivilege has ownership first. What comes with that is revoked before the rest is granted.
func everyPrivilege(database string) (all []privilege) {
	for _, owned := range []string{"TABLE t", "TABLE whole", "TABLE loose", "VIEW w", "TYPE e", "DOMAIN d", "TYPE c", "FUNCTION f", "SCHEMA access_s"} {
		_, name, _ := strings.Cut(strings.Replace(owned, "access_", "", 1), " ")
		all = append(all, privilege{"own:" + name, fmt.Sprintf("ALTER %s OWNER TO access_user; REVOKE ALL ON %s FROM access_user",
			owned, strings.Replace(owned, "VIEW", "TABLE", 1))})
	}
	for _, on := range []struct{ name, object, privileges string }{
		{"t", "t", "select insert update delete truncate references trigger maintain"},
		{"other", "other", "select"},
		{"v", "v", "select"},
		{"m", "m", "select maintain"},
		{"q", "SEQUENCE q", "usage select update"},
		{"counted", "counted", "insert update"},
		{"e", "TYPE e", "usage"},
		{"d", "DOMAIN d", "usage"},
		{"c", "TYPE c", "usage"},
		{"f", "FUNCTION f", "execute"},
		{"whole", "whole", "select insert"},
		{"part", "part", "select insert"},
		{"s", "SCHEMA access_s", "usage create"},
		{"db", "DATABASE " + database, "create temporary"},
	} {
		for word := range strings.FieldsSeq(on.privileges) {
			all = append(all, privilege{word + ":" + on.name, "GRANT " + word + " ON " + on.object + " TO access_user"})
		}
	}
	for _, word := range []string{"select", "insert", "update", "references"} {
		for _, column := range []string{"id", "n"} {
			all = append(all, privilege{word + ":wide." + column, "GRANT " + word + " (" + column + ") ON wide TO access_user"})
		}
	}
	return append(all, privilege{"createrole", "ALTER ROLE access_user CREATEROLE"}, privilege{"createdb", "ALTER ROLE access_user CREATEDB"})
}

const privilegeFixture = `
	CREATE ROLE access_user; CREATE ROLE access_idle; CREATE SCHEMA access_s; SET LOCAL search_path = access_s;
	CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 1);
	CREATE TABLE wide (id int PRIMARY KEY, n int); CREATE POLICY p ON t USING (true);
	CREATE TABLE other (id int); CREATE TABLE hidden (id int); CREATE VIEW v AS SELECT id FROM hidden;
	CREATE TABLE whole (k int) PARTITION BY LIST (k); CREATE TABLE part PARTITION OF whole FOR VALUES IN (1); CREATE TABLE loose (k int);
	CREATE VIEW w AS SELECT 1 AS id; CREATE MATERIALIZED VIEW m AS SELECT id FROM hidden;
	CREATE TYPE e AS ENUM ('a'); REVOKE USAGE ON TYPE e FROM PUBLIC; CREATE SEQUENCE q;
	CREATE DOMAIN d AS int; REVOKE USAGE ON DOMAIN d FROM PUBLIC; CREATE TYPE c AS (n int); REVOKE USAGE ON TYPE c FROM PUBLIC;
	CREATE FUNCTION f() RETURNS int RETURN 1; REVOKE EXECUTE ON FUNCTION f FROM PUBLIC; CREATE VIEW calling AS SELECT f(); GRANT SELECT ON calling TO PUBLIC;
	CREATE FUNCTION indirect() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN access_s.f(); END';
	CREATE FUNCTION invoker() RETURNS SETOF int STABLE BEGIN ATOMIC SELECT id FROM other; END;
	CREATE FUNCTION definer() RETURNS int SECURITY DEFINER RETURN (SELECT count(*) + f() FROM hidden);
	CREATE PROCEDURE adds() LANGUAGE sql AS 'INSERT INTO access_s.t VALUES (2, 2)';
	CREATE TABLE counted (id int GENERATED ALWAYS AS IDENTITY, n int DEFAULT nextval('q'), twice int GENERATED ALWAYS AS (2 * n) STORED);
	INSERT INTO counted DEFAULT VALUES;`

// statementKind is a row of the table. It takes each of the words of needs, or one of those that a bar separates.
type statementKind struct {
	needs, sql string
	shoalOnly  bool
}

func (k statementKind) names(privilege string) bool {
	return slices.Contains(strings.Fields(strings.ReplaceAll(k.needs, "|", " ")), privilege)
}

func (k statementKind) allowedBy(held []privilege) bool {
	for need := range strings.FieldsSeq(k.needs) {
		if need != "nothing" && !slices.ContainsFunc(held, func(p privilege) bool { return slices.Contains(strings.Split(need, "|"), p.name) }) {
			return false
		}
	}
	return true
}

func readStatementKinds(t *testing.T) (kinds []statementKind) {
	text, err := os.ReadFile("testdata/privileges.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if needs, sql, found := strings.Cut(strings.TrimSpace(line), " => "); found && line[0] != '#' {
			k := statementKind{needs: needs, sql: strings.ReplaceAll(sql, "$", "access_s.")}
			k.needs, k.shoalOnly = strings.CutPrefix(needs, "shoal ")
			if !k.shoalOnly || *privilegesOn == "" {
				kinds = append(kinds, k)
			}
		}
	}
	return kinds
}

// The kinds that Shoal runs are read from the binders' source, so one that is added there is missed here at once.
func TestTheTableOfPrivilegesHasEveryKindOfStatement(t *testing.T) {
	listed := map[string]bool{}
	for _, k := range readStatementKinds(t) {
		parsed, err := parse.Split(strings.NewReplacer("@db", "db", "@then", "1").Replace(k.sql))
		if err != nil {
			t.Fatalf("%s: %v", k.sql, err)
		}
		for _, stmt := range parsed {
			listed[reflect.TypeOf(stmt.Tree.Node).Elem().Name()], listed[string(stmt.Clauses.Command)] = true, true
		}
	}
	kinds := []string{string(parse.Optimize), string(parse.Restore), string(parse.RestoreDatabase)}
	kinds = append(kinds, string(parse.CreateWorkloadGroup), string(parse.AlterWorkloadGroup), string(parse.DropWorkloadGroup))
	for _, folder := range []string{"../../sql/bind", "../../sql/ddl"} {
		for _, path := range txntest.Must(filepath.Glob(folder + "/*.go")) {
			kinds = append(kinds, regexp.MustCompile(`Node_\w+Stmt\b`).FindAllString(string(txntest.Must(os.ReadFile(path))), -1)...)
		}
	}
	if !slices.Contains(kinds, "Node_SelectStmt") {
		t.Fatal("the binders were not found")
	}
	for _, kind := range slices.Compact(slices.Sorted(slices.Values(kinds))) {
		if !listed[kind] {
			t.Errorf("testdata/privileges.txt has no %s", kind)
		}
	}
}

// TestEveryPrivilegeAgainstEveryStatement runs each kind of statement with all privileges, with
// each alone, with all but each, and with just those that it is said to take.
func TestEveryPrivilegeAgainstEveryStatement(t *testing.T) {
	t.Parallel()
	url := *privilegesOn
	if url == "" {
		files := t.TempDir()
		if err := os.WriteFile(filepath.Join(files, "in.csv"), []byte("2,2\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		url = rig.StartProcesses(t, 1, rig.Launch{Flags: []string{"--files-dir", files}})[0].URL()
	}
	c := rig.Dial(t, url, func(config *pgconn.Config) { clear(config.RuntimeParams) })
	database := c.Run("SELECT quote_ident(current_database())")
	placeholders := strings.NewReplacer("@db", database)
	if *privilegesOn == "" {
		c.Run("CREATE DATABASE access_other")
		c.Run("CREATE TABLE access_gone (n int)")
		placeholders = strings.NewReplacer("@db", database, "@then", c.Run("SELECT max(number) FROM system.commits"))
		c.Run("DROP TABLE access_gone")
	}
	c.Run("BEGIN;" + privilegeFixture + "REVOKE TEMPORARY ON DATABASE " + database + " FROM PUBLIC; SAVEPOINT bare")
	defer c.Run("ROLLBACK")

	check := func(what string, held []privilege, kinds ...statementKind) {
		for _, p := range held {
			c.Run(p.grant)
		}
		c.Run("SET LOCAL SESSION AUTHORIZATION access_user; SAVEPOINT granted")
		for _, k := range kinds {
			_, err := c.Try(placeholders.Replace(k.sql))
			if rig.Code(err) == "25001" {
				err = nil
			}
			if allowed := k.allowedBy(held); allowed && err != nil || !allowed && (err == nil || rig.Code(err) != "42501") {
				t.Errorf("with %s: %s\ngot %v; it takes %s", what, k.sql, err, k.needs)
			}
			c.Run("ROLLBACK TO granted; DEALLOCATE ALL")
		}
		c.Run("ROLLBACK TO bare")
	}
	all, kinds := everyPrivilege(database), readStatementKinds(t)
	check("everything", all, kinds...)
	for i, p := range all {
		tried := slices.DeleteFunc(slices.Clone(kinds), func(k statementKind) bool { return !*allPrivileges && !k.names(p.name) })
		check("only "+p.name, all[i:i+1], tried...)
		check("all but "+p.name, slices.Concat(all[:i], all[i+1:]), tried...)
	}
	for _, k := range kinds {
		held := slices.DeleteFunc(slices.Clone(all), func(p privilege) bool { return !k.names(p.name) })
		if k.names("superuser") {
			held = []privilege{{"superuser", "ALTER ROLE access_user SUPERUSER"}}
		}
		check("what it takes", held, k)
	}
	t.Logf("%d kinds of statement, %d privileges", len(kinds), len(all))
}
