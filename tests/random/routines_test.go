package random_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/tests/rig"
)

// TestRandomRoutines defines functions in both languages, and calls each on the rows of a table.
func TestRandomRoutines(t *testing.T) {
	trial := newTrial(t)
	trial.undefined = func(r rig.Result) bool { return r.Code == "22003" }
	trial.setUp(trial.createTables(*rows)...)
	// Each takes a definition on every session, and perhaps a query for each row.
	for w := (&routineWriter{generator: trial.generator}); trial.more() && trial.statements() < *queries/4; {
		definition, called := w.function()
		trial.setUp(definition)
		from := trial.tables[1]
		call := w.call(called, scope{columns: from.columns})
		if called.result == decimal { // its scale may differ
			call = "trim_scale(" + call + ")"
		}
		trial.compare(verbatim(fmt.Sprintf("SELECT id, %s FROM %s ORDER BY id", call, from.name)))
	}
}

// routineWriter writes functions that always end, and that may call those which it has written.
type routineWriter struct {
	*generator
	written []userFunction
	// scope has the variables of the function that is being written, and result is its kind.
	scope  scope
	result kind
	// calls counts the calls that it may yet make, so that their number cannot double with each function.
	calls int
}

type userFunction struct {
	name       string
	parameters []column
	result     kind
}

func typeOf(k kind) string { return kinds[k].types[0] }

func (w *routineWriter) function() (definition string, f userFunction) {
	f = userFunction{name: w.name("fn"), result: w.anyKind()}
	var declared []string
	for range 1 + w.IntN(4) {
		p := column{w.name("p"), w.anyKind()}
		f.parameters, declared = append(f.parameters, p), append(declared, p.name+" "+typeOf(p.kind))
	}
	w.scope, w.result, w.calls = scope{columns: f.parameters}, f.result, 1
	var language, body string
	if w.chance(35) {
		language, body = "sql", "SELECT "+w.value(f.result)
	} else {
		language, body = "plpgsql", w.block(2)
	}
	w.written = append(w.written, f)
	return fmt.Sprintf("CREATE FUNCTION %s(%s) RETURNS %s %s %s LANGUAGE %s AS $$ %s $$",
		f.name, strings.Join(declared, ", "), typeOf(f.result), pick(w.generator, "STABLE", "VOLATILE"), pick(w.generator, "", "STRICT"), language, body), f
}

func (w *routineWriter) call(f userFunction, s scope) string {
	named, args := w.chance(20), make([]string, len(f.parameters))
	for i, p := range f.parameters {
		args[i] = fmt.Sprintf("(%s)::%s", w.expression(s, p.kind, 1), typeOf(p.kind))
		if named {
			args[i] = p.name + " => " + args[i]
		}
	}
	return f.name + "(" + strings.Join(args, ", ") + ")"
}

// value returns an expression over the variables, which now and then has a subquery or is a call.
func (w *routineWriter) value(k kind) string {
	if len(w.written) > 0 && w.calls > 0 {
		if f := pick(w.generator, w.written[:min(len(w.written), 10)]...); f.result == k {
			w.calls--
			return w.call(f, w.scope)
		}
	}
	s := w.scope
	if w.chance(5) {
		s.nesting = 1
	}
	return w.expression(s, k, 2).String()
}

func (w *routineWriter) block(depth int) string {
	defer func(outer scope) { w.scope = outer }(w.scope)
	text := "DECLARE "
	for range w.IntN(3) {
		v := column{w.name("v"), w.anyKind()}
		text += fmt.Sprintf("%s %s := %s; ", v.name, typeOf(v.kind), w.value(v.kind))
		w.scope.columns = append(w.scope.columns[:len(w.scope.columns):len(w.scope.columns)], v)
	}
	text += "BEGIN " + w.statements(depth) + "RETURN " + w.value(w.result) + "; "
	if w.chance(30) {
		text += "EXCEPTION WHEN raise_exception THEN RETURN " + w.value(w.result) + "; "
	}
	return text + "END"
}

func (w *routineWriter) statements(depth int) (text string) {
	for range w.IntN(4) {
		text += w.step(depth) + "; "
	}
	return text
}

func (w *routineWriter) step(depth int) string {
	// A THEN within a condition would end it, unless that is in parentheses.
	condition := func() string { return "(" + w.value(boolean) + ")" }
	switch choice := w.IntN(12); {
	case depth == 0 || choice < 5:
		v := pick(w.generator, w.scope.columns...)
		return v.name + " := " + w.value(v.kind)
	case choice < 7:
		return fmt.Sprintf("IF %s THEN %s ELSIF %s THEN %s ELSE %s END IF", condition(), w.statements(depth-1), condition(), w.statements(depth-1), w.statements(depth-1))
	case choice == 7:
		return fmt.Sprintf("CASE (%s) WHEN 1, 2 THEN %s ELSE %s END CASE", w.value(integer), w.statements(depth-1), w.statements(depth-1))
	case choice == 8:
		return fmt.Sprintf("FOR %s IN 1..3 LOOP %s %s WHEN %s; %s END LOOP",
			w.name("k"), w.statements(depth-1), pick(w.generator, "EXIT", "CONTINUE"), condition(), w.statements(depth-1))
	case choice == 9:
		return fmt.Sprintf("BEGIN %s IF %s THEN RAISE 'no'; END IF; %s EXCEPTION WHEN raise_exception THEN %s END",
			w.statements(depth-1), condition(), w.statements(depth-1), w.statements(depth-1))
	}
	return fmt.Sprintf("IF %s THEN %s; END IF", condition(), w.block(depth-1))
}
