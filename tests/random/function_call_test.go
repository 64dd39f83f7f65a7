package random_test

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// kindred are the groups of types that convert to each other, more or less readily.
var kindred = [][]string{
	{"int2", "int4", "int8", "float4", "float8", "numeric"},
	{"text", "varchar", "bpchar", "name"},
	{"date", "timestamp", "timestamptz"},
	{"time", "timetz", "interval"},
}

// lazy matches the syntax that is free to skip an argument, and with it an error.
var lazy = regexp.MustCompile(` IN \(|BETWEEN|pg_typeof|coalesce|CASE`)

func (c *caller) anyType() string {
	return pick(c.generator, pick(c.generator, typeNames...), pick(c.generator, typeNames...), pick(c.generator, "int4", "text", "numeric")) +
		pick(c.generator, "", "", "", "", "", "[]")
}

// resolved puts a type in the place of T.
func resolved(name, element string) string {
	switch name {
	case "T":
		return element
	case "T[]":
		return strings.TrimSuffix(element, "[]") + "[]"
	}
	return name
}

func (c *caller) concrete(name, element string) string {
	if name == "any" {
		return c.anyType()
	}
	return resolved(name, element)
}

// call calls r with arguments that nest up to depth further calls.
func (c *caller) call(r routine, element string, depth int) *piece {
	c.calls++
	c.partsDate = c.partsDate || r.name == "date_part"
	c.looksAway = c.looksAway || r.name == "lead" || r.name == "lag"
	names := slices.Clone(r.args)
	for r.variadic && c.chance(55) {
		names = append(names, names[len(names)-1])
	}
	if strings.HasPrefix(r.name, "enum_") && c.chance(90) {
		element = "mood"
	} else if slices.Contains(names, "T[]") && c.chance(95) {
		element = strings.TrimSuffix(element, "[]")
	}
	if r.name == "width_bucket" && element == "timetz" { // whose arrays PostgreSQL's search misreads
		element = "time"
	}
	// Another overload might take an argument of another type as a size.
	exact := slices.ContainsFunc(names, func(name string) bool { return domainNamed(strings.TrimSuffix(name, "[]")).closed })
	// PostgreSQL's timestamp(timestamp, integer) is its own means of rounding.
	exact = exact || r.name == "timestamp" || r.name == "timestamptz" || r.name == "width_bucket" && element == "time"
	if strings.Contains(r.syntax, ")[") {
		c.calls, c.subscripts = c.calls+1, true // a subscript is cast to an integer
	} else if strings.Contains(r.syntax, "SIMILAR") {
		c.calls++ // the pattern is translated by a call of its own
	}
	if lazy.MatchString(r.syntax) {
		depth = 0
	}
	c.manyValues = c.manyValues || strings.HasPrefix(r.syntax, "CAST") && strings.HasSuffix(r.result, "[]")
	args := make([]*piece, len(names))
	for i, name := range names {
		name = c.concrete(name, element)
		if !exact {
			name = c.perturbed(name)
		}
		args[i] = c.argument(name, depth, exact)
	}
	call := sql(r.syntax, args...)
	if r.syntax == "" {
		call = sql(spelledName(r.name)+"(?)", list(args...))
	}
	if depth > 0 {
		call.or(args...)
	}
	return call
}

// spelledName quotes the names that the grammar would take for its own.
func spelledName(name string) string {
	if slices.Contains([]string{"extract", "position", "normalize", "timestamp", "overlaps"}, name) {
		return `"` + name + `"`
	}
	return name
}

// perturbed now and then returns another type than the declared one, to try the choice among overloads.
func (c *caller) perturbed(name string) string {
	if name != "record" && c.chance(2) {
		return c.anyType()
	}
	element, isArray := strings.CutSuffix(name, "[]")
	for _, group := range kindred {
		if slices.Contains(group, element) && c.chance(12) {
			name = pick(c.generator, group...)
			if isArray {
				name += "[]"
			}
		}
	}
	return name
}

func (c *caller) argument(name string, depth int, typed bool) *piece {
	if name == "record" {
		return sql("ROW(?, ?)", c.argument(c.anyType(), 0, true), c.argument(c.anyType(), 0, true))
	}
	leaf := c.leaf(name, typed || c.chance(80))
	if _, isType := typeDomains[strings.TrimSuffix(name, "[]")]; depth == 0 || !isType || c.chance(30) {
		return leaf
	}
	generic := "T"
	if strings.HasSuffix(name, "[]") {
		generic = "T[]"
	}
	routines := c.giving[name]
	if len(routines) == 0 || c.chance(20) {
		routines = c.giving[generic]
	}
	return c.call(pick(c.generator, routines...), name, depth-1).or(leaf)
}

func (c *caller) leaf(name string, typed bool) *piece {
	if c.chance(c.columnPercent) {
		return c.column(name)
	}
	return c.constant(name, typed)
}

func (c *caller) column(name string) *piece {
	if c.chance(c.edgePercent) {
		return sql(sampleColumn(name, edgeColumn))
	}
	return sql(sampleColumn(name, c.IntN(edgeColumn)))
}

// constant returns a literal. One that is not typed is left for its place to type, or is a bare number.
func (c *caller) constant(name string, typed bool) *piece {
	spelling := c.spelling(name, c.chance(c.edgePercent))
	text, sqlType := quoted(spelling), domainNamed(name).sqlType
	_, notNumber := strconv.ParseFloat(strings.Trim(spelling, "NaIfinty"), 64)
	switch {
	case c.chance(4):
		text = "NULL"
	case !typed && notNumber == nil && slices.Contains(kindred[0], sqlType) && c.chance(60):
		return sql("(" + spelling + ")")
	}
	if typed {
		text += "::" + sqlType
	}
	return verbatim(text)
}
