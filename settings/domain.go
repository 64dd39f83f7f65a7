package settings

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Domain is the values that a setting takes, and where it keeps them.
type Domain struct {
	// Type is bool, integer, real, enum or string, as in pg_settings.vartype.
	Type string
	// Allowed describes the values to a person. It is empty if any text will do.
	Allowed string
	// Choices are an enum's values.
	Choices []string
	// Min and Max bound an integer, in its Unit.
	Min, Max int64
	measure  scale
	// assign stores the value that text stands for, and returns it as SHOW prints it.
	assign func(v *Values, name, text string) (string, error)
}

// Unit returns what a number counts when it is written bare, such as ms. It is empty if the setting has no units.
func (d Domain) Unit() string {
	if at := slices.IndexFunc(d.measure, func(u unit) bool { return u.size == 1 }); at >= 0 {
		return d.measure[at].name
	}
	return ""
}

// Bare returns a value, which is given as SHOW prints it, as a number of the Unit if there is one.
func (d Domain) Bare(shown string) string {
	if n, ok := d.measure.parse(shown); ok && d.measure != nil {
		return plainNumber.format(int64(n))
	}
	return shown
}

// field locates a setting in Values. It is nil for a setting that no code acts on.
type field[T any] func(*Values) *T

func (f field[T]) store(v *Values, value T) {
	if f != nil {
		*f(v) = value
	}
}

func boolean(at field[bool]) Domain {
	return Domain{Type: "bool", Allowed: "on, off", assign: func(v *Values, name, text string) (string, error) {
		on, ok := parseBool(text)
		if !ok {
			return "", refuse(invalidParameterValue, `parameter "%s" requires a Boolean value`, name)
		}
		at.store(v, on)
		if on {
			return "on", nil
		}
		return "off", nil
	}}
}

// parseBool accepts any unambiguous prefix of PostgreSQL's words.
func parseBool(text string) (value, ok bool) {
	text = strings.ToLower(text)
	abbreviates := func(word string) bool { return strings.HasPrefix(word, text) }
	switch {
	case text == "" || text == "o":
		return false, false
	case slices.ContainsFunc([]string{"true", "yes", "on", "1"}, abbreviates):
		return true, true
	default:
		return false, slices.ContainsFunc([]string{"false", "no", "off", "0"}, abbreviates)
	}
}

func integer(low, high int64, at field[int]) Domain {
	return quantity(plainNumber, low, high, func(v *Values, n int64) { at.store(v, int(n)) })
}

func realNumber(low, high float64, at field[float64]) Domain {
	allowed := fmt.Sprintf("%g .. %g", low, high)
	return Domain{Type: "real", Allowed: allowed, assign: func(v *Values, name, text string) (string, error) {
		n, ok := parseNumber(strings.TrimSpace(text))
		if !ok || n < low || n > high {
			return "", invalid(name, text, allowed)
		}
		at.store(v, n)
		return strconv.FormatFloat(n, 'g', 6, 64), nil
	}}
}

func byteSize(at field[int64]) Domain { return quantity(inBytes, 0, 1<<50, at.store) }

func duration(at field[time.Duration]) Domain {
	return quantity(inMilliseconds, 0, math.MaxInt32, func(v *Values, n int64) { at.store(v, time.Duration(n)*time.Millisecond) })
}

func quantity(measure scale, low, high int64, store func(*Values, int64)) Domain {
	allowed := fmt.Sprintf("%s .. %s", measure.format(low), measure.format(high))
	return Domain{Type: "integer", Allowed: allowed, Min: low, Max: high, measure: measure, assign: func(v *Values, name, text string) (string, error) {
		n, ok := measure.parse(text)
		if !ok {
			return "", invalid(name, text, allowed+measure.describe())
		}
		if n < float64(low) || n > float64(high) {
			return "", refuse(invalidParameterValue, `%s is outside the valid range for parameter "%s" (%s)`, text, name, allowed)
		}
		store(v, int64(n))
		return measure.format(int64(n)), nil
	}}
}

func enum[T ~string](at field[T], choices ...string) Domain {
	allowed := strings.Join(choices, ", ")
	return Domain{Type: "enum", Allowed: allowed, Choices: choices, assign: func(v *Values, name, text string) (string, error) {
		choice := strings.ToLower(text)
		if !slices.Contains(choices, choice) {
			return "", invalid(name, text, allowed)
		}
		at.store(v, T(choice))
		return choice, nil
	}}
}

func anyText(at field[string]) Domain {
	return textual("", at, func(_ *Values, text string) (string, bool) { return text, true })
}

// textual is a domain of the strings that canonical accepts, given the values so far.
func textual(allowed string, at field[string], canonical func(v *Values, text string) (string, bool)) Domain {
	return Domain{Type: "string", Allowed: allowed, assign: func(v *Values, name, text string) (string, error) {
		shown, ok := canonical(v, text)
		if !ok {
			return "", invalid(name, text, allowed)
		}
		at.store(v, shown)
		return shown, nil
	}}
}

// only narrows d to the values that Shoal can honour. PostgreSQL's others would change
// answers, so they are refused and not ignored.
func (d Domain) only(supported ...string) Domain {
	assign := d.assign
	d.Allowed = strings.Join(supported, ", ")
	d.assign = func(v *Values, name, text string) (string, error) {
		shown, err := assign(v, name, text)
		if err == nil && !slices.Contains(supported, shown) {
			return "", refuse(featureNotSupported, `setting %s to "%s" is not supported`, name, text)
		}
		return shown, err
	}
	return d
}
