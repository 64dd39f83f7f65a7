package simulation_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
)

// registers is single-row statements on a table with a key, whose history porcupine must find linearizable.
type registers struct {
	mu      sync.Mutex
	history []porcupine.Operation
}

// registerStatement is some SQL, and what it does to a register. 0 stands for no row, as a value and as a result.
type registerStatement struct {
	// sql takes a key and an argument.
	sql   string
	apply func(value, argument int64) (next, result int64)
}

var registerStatements = []registerStatement{
	{"SELECT v FROM registers WHERE k = %d AND %d > 0", func(v, _ int64) (int64, int64) { return v, v }},
	{"DELETE FROM registers WHERE k = %d AND %d > 0 RETURNING v", func(v, _ int64) (int64, int64) { return 0, v }},
	{"INSERT INTO registers VALUES (%d, %d) ON CONFLICT (k) DO UPDATE SET v = registers.v + excluded.v RETURNING v",
		func(v, n int64) (int64, int64) { return v + n, v + n }},
	{"INSERT INTO registers VALUES (%d, %d) ON CONFLICT DO NOTHING RETURNING v", func(v, n int64) (int64, int64) {
		if v != 0 {
			return v, 0
		}
		return n, n
	}},
	{"UPDATE registers SET v = v + %[2]d WHERE k = %[1]d RETURNING v", func(v, n int64) (int64, int64) {
		if v == 0 {
			return 0, 0
		}
		return v + n, v + n
	}},
}

type registerCall struct {
	statement, key int
	argument       int64
}

const registerKeys = 3

func (*registers) schema() string { return "CREATE TABLE registers (k int PRIMARY KEY, v bigint)" }

func (r *registers) act(c *client) {
	if c.intN(15) == 0 {
		c.run("OPTIMIZE TABLE registers")
		return
	}
	r.call(c, registerCall{c.intN(len(registerStatements)), c.intN(registerKeys), int64(1 + c.intN(1<<30))})
}

func (r *registers) call(c *client, call registerCall) {
	start := time.Now()
	a := c.run(registerStatements[call.statement].sql, call.key, call.argument)
	operation := porcupine.Operation{Input: call, Output: a, Call: start.UnixNano(), Return: time.Now().UnixNano()}
	switch a.fate {
	case refused:
		return
	case unknown: // it may take effect at any time, or after everything else
		operation.Return = math.MaxInt64
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.history = append(r.history, operation)
}

func (r *registers) audit(c *client) {
	r.call(c, registerCall{key: c.place % registerKeys, argument: 1})
}

var registerModel = porcupine.Model{
	Init: func() any { return int64(0) },
	Step: func(value, input, output any) (bool, any) {
		call, a := input.(registerCall), output.(answer)
		next, result := registerStatements[call.statement].apply(value.(int64), call.argument)
		return a.fate == unknown || len(a.rows) <= 1 && a.number() == result, next
	},
}

func (r *registers) checkLinearizable(t *testing.T) {
	byKey := map[int][]porcupine.Operation{}
	for _, operation := range r.history {
		key := operation.Input.(registerCall).key
		byKey[key] = append(byKey[key], operation)
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		if !porcupine.CheckOperations(registerModel, byKey[key]) {
			t.Errorf("the history of register %d is not linearizable:%s", key, describe(byKey[key]))
		}
	}
}

func describe(history []porcupine.Operation) (text string) {
	for _, o := range history {
		call := o.Input.(registerCall)
		sql := fmt.Sprintf(registerStatements[call.statement].sql, call.key, call.argument)
		text += fmt.Sprintf("\n%v to %v: %s: %+v", time.Duration(o.Call-history[0].Call), time.Duration(o.Return-history[0].Call), sql, o.Output)
	}
	return text
}
