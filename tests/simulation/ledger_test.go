package simulation_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

const accounts = 8

// ledger is appends, transfers and DDL beside compaction. Each write also adds its own number to a journal, so
// every snapshot must be exactly the effect of the writes in its journal, and have all that were known before it was taken.
type ledger struct {
	mu sync.Mutex
	// writes is by number.
	writes []ledgerWrite
	// seen has the writes that have been acknowledged or read.
	seen map[int64]bool
}

type ledgerWrite struct {
	fate fate
	// copies is how many rows it adds to the journal.
	copies           int
	from, to, amount int
	createsTable     bool
}

func newLedger() *ledger { return &ledger{seen: map[int64]bool{}} }

func (*ledger) schema() string {
	return fmt.Sprintf(`CREATE TABLE journal (write bigint);
		CREATE TABLE accounts WITH (rows_per_block = 3) AS SELECT id, 0 AS balance FROM generate_series(0, %d) id`, accounts-1)
}

func (l *ledger) act(c *client) {
	w := ledgerWrite{copies: 1 + c.intN(2)}
	switch choice := c.intN(20); {
	case choice < 4:
		required := l.seenSoFar()
		l.check(c, c.run(readLedger), required)
		return
	case choice < 6:
		c.run("OPTIMIZE TABLE %s", []string{"accounts", "journal"}[choice%2])
		return
	case choice < 7:
		w.createsTable = true
	case choice < 14:
		w.from, w.amount = c.intN(accounts), 1+c.intN(3)
		w.to = (w.from + 1 + c.intN(accounts-1)) % accounts
	}
	l.write(c, w)
}

func (l *ledger) write(c *client, w ledgerWrite) {
	l.mu.Lock()
	number := int64(len(l.writes))
	l.writes = append(l.writes, w)
	l.mu.Unlock()

	sql := fmt.Sprintf("INSERT INTO journal SELECT %d FROM generate_series(1, %d);", number, w.copies)
	if w.amount > 0 {
		const credit = "UPDATE accounts SET balance = balance + %d WHERE id = %d;"
		sql += fmt.Sprintf(credit+credit, -w.amount, w.from, w.amount, w.to)
	}
	if w.createsTable {
		sql += fmt.Sprintf("CREATE TABLE made_%d (n int); INSERT INTO made_%[1]d VALUES (%[1]d), (-1); DELETE FROM made_%[1]d WHERE n < 0", number)
	}
	fate := c.run("%s", sql).fate

	l.mu.Lock()
	defer l.mu.Unlock()
	l.writes[number].fate = fate
	if fate == acknowledged {
		l.seen[number] = true
	}
}

func (l *ledger) seenSoFar() map[int64]bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.seen)
}

const readLedger = `SELECT (SELECT string_agg(write::text, ' ') FROM journal), (SELECT string_agg(balance::text, ' ' ORDER BY id) FROM accounts),
	(SELECT string_agg(substr(relname, 6), ' ') FROM pg_class WHERE relnamespace = 'public'::regnamespace AND starts_with(relname, 'made_'))`

func numbersOf(list string) (numbers []int64) {
	for word := range strings.FieldsSeq(list) {
		numbers = append(numbers, numberOf(word))
	}
	return numbers
}

// check takes an answer to readLedger, and returns the writes that have created tables.
func (l *ledger) check(c *client, a answer, required map[int64]bool) (tables []int64) {
	if a.fate != acknowledged {
		return nil
	}
	copies := map[int64]int{}
	for _, number := range numbersOf(a.rows[0][0]) {
		copies[number]++
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	balances := make([]int64, accounts)
	for _, number := range slices.Sorted(maps.Keys(copies)) {
		w := l.writes[number]
		if copies[number] != w.copies || w.fate == refused {
			c.t.Errorf("n%d has %d rows of write %d: %+v", c.place, copies[number], number, w)
		}
		balances[w.from] -= int64(w.amount)
		balances[w.to] += int64(w.amount)
		if w.createsTable {
			tables = append(tables, number)
		}
		l.seen[number] = true
	}
	for number := range required {
		if copies[number] == 0 {
			c.t.Errorf("n%d lacks write %d", c.place, number)
		}
	}
	if !slices.Equal(numbersOf(a.rows[0][1]), balances) || !slices.Equal(slices.Sorted(slices.Values(numbersOf(a.rows[0][2]))), tables) {
		c.t.Errorf("n%d has the balances and tables %q, want %v and %v", c.place, a.rows[0][1:], balances, tables)
	}
	return tables
}

func (l *ledger) audit(c *client) {
	c.must("UPDATE accounts SET balance = balance WHERE id = %d", c.place%accounts)
	required := l.seenSoFar()
	for _, number := range l.check(c, c.must(readLedger), required) {
		if rows := c.must("TABLE made_%d", number); len(rows.rows) != 1 || rows.number() != number {
			c.t.Errorf("made_%d has %v", number, rows.rows)
		}
	}
}

func (l *ledger) summary() string {
	count := map[fate]int{}
	for _, w := range l.writes {
		count[w.fate]++
	}
	return fmt.Sprintf("of the ledger's writes %d were acknowledged, %d refused and %d unknown", count[acknowledged], count[refused], count[unknown])
}
