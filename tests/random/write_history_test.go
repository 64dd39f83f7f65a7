package random_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/tests/rig"
)

const stepsPerHistory = 120

// TestRandomWrites runs histories of DDL and writes. After each step it compares the result, the
// catalog and every relation's rows. It needs PostgreSQL to say which steps can be compared.
func TestRandomWrites(t *testing.T) {
	if *postgres == "" {
		t.Skip("it needs -postgres")
	}
	tr := newTrial(t)
	for n := 0; tr.more(); n++ {
		h := newHistory(tr, tr.others[n%len(tr.others)])
		for range stepsPerHistory {
			outcome := h.take(h.nextStep())
			tr.tally[outcome]++
			if outcome == disagreed || !tr.more() {
				break
			}
		}
	}
}

// step is a statement, with any lines for COPY.
type step struct {
	sql, input string
	// defines is set if it may change the catalog, as ending a transaction may, and controls if it begins or ends a transaction or a savepoint.
	defines, controls bool
	// compound is set for an ALTER TABLE of several actions.
	compound bool
	// prepares names the statement that it prepares, if any.
	prepares string
}

func stepOf(format string, args ...any) step { return step{sql: fmt.Sprintf(format, args...)} }

// history is a schema that starts empty on PostgreSQL and on one variant, and what has been done to it.
type history struct {
	*trial
	shoal *rig.Session
	log   []string

	relations []*stored
	// statements has the types of the parameters of each that is prepared.
	statements map[string][]string
	// inBlock, failed and savepoints describe the transaction.
	inBlock, failed bool
	savepoints      int
	// burned is set while a failed step may have left the two sides' sequences at different values.
	burned bool
}

// stored is a relation as the catalog describes it.
type stored struct {
	name, kind, parent string
	// partitionKey is such as LIST (k).
	partitionKey     string
	populated, keyed bool
	columns          []storedColumn
	checks           []string
}

type storedColumn struct {
	name, sqlType, identity string
	generated               bool
}

func newHistory(tr *trial, shoal *rig.Session) *history {
	for _, session := range []*rig.Session{tr.reference, shoal} {
		session.Must(tr.t, "ROLLBACK")
		schema := session.Must(tr.t, "SELECT current_schema").Rows[0]
		session.Must(tr.t, fmt.Sprintf("DEALLOCATE ALL; DROP SCHEMA %s CASCADE; CREATE SCHEMA %[1]s; %s", schema, createHistoryTypes))
	}
	return &history{trial: tr, shoal: shoal, statements: map[string][]string{}}
}

// take runs a step on both sides. PostgreSQL goes first, and undoes a step that Shoal is not given or refuses.
func (h *history) take(s step) verdict {
	begin, keep, undo := "BEGIN", "COMMIT", "ROLLBACK"
	if h.inBlock {
		begin, keep, undo = "SAVEPOINT step", "RELEASE step", "ROLLBACK TO step; RELEASE step"
	}
	guarded := !s.controls && !h.failed
	if guarded {
		h.realignSequences()
		h.reference.Must(h.t, begin)
	}
	want := h.reference.Run(s.sql, s.input)
	if guarded && isBeyondShoal(s, want) {
		h.reference.Must(h.t, undo)
		h.burned = true
		return passedOver
	}
	if h.reference.Lost() {
		h.t.Fatalf("PostgreSQL was lost at\n%s", s.sql)
	}
	got := h.shoal.Run(s.sql, s.input)
	outcome := h.judgeStep(got, want)
	if hasSeveralFaults(s, got, want) {
		outcome = agreed
	}
	if outcome == disagreed {
		h.complainOf(s.sql+"\n"+s.input, got, want)
		return disagreed
	}
	if got.Code != "" {
		if guarded {
			h.reference.Must(h.t, undo)
		}
		if s.prepares != "" {
			h.reference.Run("DEALLOCATE "+s.prepares, "")
			delete(h.statements, s.prepares)
		}
		if h.inBlock {
			h.reference.Run("fail as Shoal has", "")
			h.log = append(h.log, "fail;")
		}
		h.failed, h.burned = h.inBlock, true
		return outcome
	}
	if guarded {
		h.reference.Must(h.t, keep)
	}
	h.log = append(h.log, strings.TrimSpace(s.sql+";\n"+s.input))
	h.failed = false
	if s.defines && !h.sameCatalog() || !h.sameContents() {
		return disagreed
	}
	return outcome
}

// isBeyondShoal reports whether PostgreSQL has failed for a limit or a fault of its own, for want of a constant's
// collation, for a key that an update may yet have mended (it checks each row, and Shoal the statement),
// or for a column of VALUES that the statement may not read.
func isBeyondShoal(s step, want rig.Result) bool {
	lostItsRow := strings.HasSuffix(want.Message, "of type record has wrong type") // with generated columns of a partition
	if lostItsRow || strings.HasPrefix(want.Message, "value for domain") && strings.Contains(s.sql, ") v(x, y)") {
		return true
	}
	return want.Code == "23505" && strings.Contains(s.sql, "UPDATE") || want.Code == "42P22" || want.Code == unsupported && !strings.HasPrefix(want.Message, "cached plan")
}

// hasSeveralFaults reports whether both sides may be right to name different ones: those of two actions, a literal
// that is too long or a missing arbiter beside another, or two reasons why a table does not fit its place among partitions.
func hasSeveralFaults(s step, got, want rig.Result) bool {
	if got.Code == "" || want.Code == "" || got.Code == want.Code || isCrash(got) {
		return false
	}
	misfit := func(r rig.Result) bool {
		return slices.Contains([]string{"42804", "42P16", "42P17", "42611", "55000"}, r.Code)
	}
	return s.compound || got.Code == "22001" || got.Code == "22003" || got.Code == "42P10" || strings.HasPrefix(s.sql, "ALTER") && misfit(got) && misfit(want)
}

// judgeStep allows for the order of a statement's rows, which decides the first of them to fail.
func (h *history) judgeStep(got, want rig.Result) verdict {
	ofRow := func(r rig.Result) bool { return r.Code >= "21" && r.Code < "24" }
	switch {
	case ofRow(got) && ofRow(want), got.Code == unsupported && want.Code == unsupported:
		return agreed
	case want.Code == unsupported && got.Code == "":
		return disagreed
	}
	return h.judge(got, want)
}

func (h *history) complainOf(statement string, got, want rig.Result) {
	h.complain(strings.Join(append(h.log, "-- and then", statement), "\n"), h.shoal, got, want)
}

func (h *history) realignSequences() {
	if !h.burned || !slices.ContainsFunc(h.relations, func(r *stored) bool { return r.kind == "S" }) {
		return
	}
	var calls []string
	for _, sequence := range h.ofKind("S") {
		calls = append(calls, fmt.Sprintf("setval('%s', %d)", sequence.name, 100*len(h.log)))
	}
	h.reference.Must(h.t, "SELECT "+strings.Join(calls, ", "))
	h.shoal.Must(h.t, "SELECT "+strings.Join(calls, ", "))
	h.burned = false
}

// same returns the rows of a query, and whether both sides have them.
func (h *history) same(query string) ([]string, bool) {
	want, got := h.reference.Run(query, ""), h.shoal.Run(query, "")
	if h.judgeStep(got, want) != agreed {
		h.complainOf(query, got, want)
		return nil, false
	}
	return want.Rows, true
}

func (h *history) sameContents() bool {
	var all []string
	for _, r := range h.readable() {
		all = append(all, fmt.Sprintf("SELECT '%s' AS relation, r::text FROM %[1]s r", r.name))
	}
	if all == nil {
		return true
	}
	_, same := h.same(strings.Join(all, " UNION ALL "))
	return same
}

const (
	ownRelations = `relnamespace = (SELECT current_schema::regnamespace)`
	// A partition has no key of its own in Shoal's catalog.
	describeRelations = `SELECT relname, relkind, inhparent::regclass, pg_get_partkeydef(c.oid), relispopulated,
		NOT relispartition AND c.oid IN (SELECT conrelid FROM pg_constraint WHERE contype = 'p'), pg_get_expr(relpartbound, c.oid)
		FROM pg_class c LEFT JOIN pg_inherits ON inhrelid = c.oid WHERE relkind IN ('r', 'p', 'v', 'm', 'S') AND ` + ownRelations
	describeColumns = `SELECT relname, row_number() OVER (PARTITION BY relname ORDER BY attnum) + 100, attname, format_type(atttypid, atttypmod),
		attidentity, attgenerated, attnotnull FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
		WHERE attnum > 0 AND NOT attisdropped AND relkind IN ('r', 'p', 'v', 'm') AND ` + ownRelations
	describeChecks = `SELECT relname, conname, convalidated FROM pg_class c JOIN pg_constraint ON conrelid = c.oid WHERE contype = 'c' AND ` + ownRelations
)

// sameCatalog also learns the relations that later steps choose from.
func (h *history) sameCatalog() bool {
	h.relations = nil
	for _, query := range []string{describeRelations, describeColumns, describeChecks} {
		rows, same := h.same(query)
		if !same {
			return false
		}
		for _, row := range rows {
			f := strings.Split(row, " | ")
			for i, field := range f {
				if field == "NULL" || field == strconv.Quote("") {
					f[i] = ""
				}
			}
			switch r := h.relationNamed(f[0]); query {
			case describeRelations:
				h.relations = append(h.relations, &stored{name: f[0], kind: f[1], parent: f[2], partitionKey: f[3], populated: f[4] == "t", keyed: f[5] == "t"})
			case describeColumns:
				r.columns = append(r.columns, storedColumn{name: f[2], sqlType: f[3], identity: f[4], generated: f[5] != ""})
			default:
				r.checks = append(r.checks, f[1])
			}
		}
	}
	return true
}

func (h *history) relationNamed(name string) *stored {
	if at := slices.IndexFunc(h.relations, func(r *stored) bool { return r.name == name }); at >= 0 {
		return h.relations[at]
	}
	return nil
}

func (h *history) where(test func(*stored) bool) []*stored {
	return slices.DeleteFunc(slices.Clone(h.relations), func(r *stored) bool { return !test(r) })
}

// ofKind takes the letters of relkind.
func (h *history) ofKind(kinds string) []*stored {
	return h.where(func(r *stored) bool { return strings.Contains(kinds, r.kind) })
}

func (h *history) readable() []*stored {
	return h.where(func(r *stored) bool { return r.kind != "S" && r.populated })
}

func (h *history) nextStep() step {
	switch roll := h.IntN(100); {
	case h.failed && roll < 90, roll < 6:
		return h.control()
	case len(h.ofKind("rp")) < 2 || roll < 36:
		s := h.definition()
		s.defines = true
		return s
	case roll < 44:
		return h.preparation()
	default:
		return h.anyWrite()
	}
}

func (h *history) control() step {
	var sql string
	switch {
	case !h.inBlock:
		sql, h.inBlock, h.savepoints = pick(h.generator, "BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ"), true, 0
	case h.savepoints > 0 && h.chance(70):
		sql, h.burned = "ROLLBACK TO mark", true
	case !h.failed && h.savepoints > 0 && h.chance(50):
		sql, h.savepoints = "RELEASE mark", h.savepoints-1
	case !h.failed && h.chance(60):
		sql, h.savepoints = "SAVEPOINT mark", h.savepoints+1
	default:
		sql, h.inBlock, h.burned = pick(h.generator, "COMMIT", "COMMIT", "ROLLBACK"), false, true
	}
	return step{sql: sql, controls: true, defines: !h.inBlock || strings.HasPrefix(sql, "ROLLBACK")}
}

// preparation prepares a statement, or runs one that may be older than its tables' definitions.
func (h *history) preparation() step {
	name := fmt.Sprint("statement", h.IntN(4))
	if parameters, exists := h.statements[name]; exists {
		return stepOf("EXECUTE %s(%s)", name, h.literalOf(parameters[0]))
	}
	t := pick(h.generator, h.ofKind("rp")...)
	c := h.columnIn(t)
	body := pick(h.generator,
		fmt.Sprintf("SELECT * FROM %s WHERE %s IS DISTINCT FROM $1", t.name, c.name),
		fmt.Sprintf("SELECT count(*) FROM %s WHERE %s = $1", t.name, c.name),
		fmt.Sprintf("INSERT INTO %s (%s) VALUES ($1)%s", t.name, c.name, h.returning(t, "")),
		fmt.Sprintf("UPDATE %s SET %s = $1 WHERE %s", t.name, c.name, h.predicateOn(t, "")),
		fmt.Sprintf("DELETE FROM %s WHERE %s = $1%s", t.name, c.name, h.returning(t, "")))
	h.statements[name] = []string{c.sqlType}
	return step{sql: "PREPARE " + name + " AS " + body, prepares: name}
}
