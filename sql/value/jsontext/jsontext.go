// Package jsontext walks JSON where it lies, without building a tree.
//
// Both json and jsonb are held as text, the latter in one canonical spelling, so the
// same code reads both. Only Validate and the functions that measure accept arbitrary
// input; the rest expect what it has passed. Results share the memory of their arguments.
package jsontext

import (
	"iter"
	"strings"
)

// Kind is the type of a JSON value.
type Kind uint8

// The kinds, in jsonb's order.
const (
	Null Kind = iota
	String
	Number
	Boolean
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"null", "string", "number", "boolean", "array", "object"}[k]
}

// KindOf returns the kind of a value that has no space before it. No text at all is null.
func KindOf(value string) Kind {
	if value == "" {
		return Null
	}
	switch value[0] {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Boolean
	case 'n':
		return Null
	}
	return Number
}

const spaces = " \t\r\n"

var endsScalar = [256]bool{',': true, ']': true, '}': true, ' ': true, '\t': true, '\r': true, '\n': true}

// Trim removes the space around a value.
func Trim(text string) string { return strings.Trim(text, spaces) }

// Elements yields the elements of an array, or the keys and values of an object in turn.
func Elements(array string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := SkipPunctuation(array[1:]); rest[0] != ']' && rest[0] != '}'; {
			end := ValueLength(rest)
			if !yield(rest[:end]) {
				return
			}
			rest = SkipPunctuation(rest[end:])
		}
	}
}

// Members yields the keys, still quoted, and the values of an object.
func Members(object string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		key := ""
		for item := range Elements(object) {
			switch {
			case key == "":
				key = item
			case !yield(key, item):
				return
			default:
				key = ""
			}
		}
	}
}

// Count returns how many elements an array has, or members an object.
func Count(container string) int {
	count := 0
	for range Elements(container) {
		count++
	}
	if container[0] == '{' {
		return count / 2
	}
	return count
}

// Element returns an element of an array, counting from 0 or back from -1, or "" if there is none.
func Element(array string, index int) string {
	if index < 0 {
		index += Count(array)
	}
	for element := range Elements(array) {
		index--
		if index == -1 {
			return element
		}
	}
	return ""
}

// SkipPunctuation passes over what lies between the keys and values of a container.
func SkipPunctuation(text string) string {
	for text[0] <= ' ' || text[0] == ',' || text[0] == ':' {
		text = text[1:]
	}
	return text
}

// ValueLength measures the first value of text.
func ValueLength(text string) int {
	switch KindOf(text) {
	case String:
		return QuotedLength(text)
	case Array, Object:
		length, _ := ContainerLength(text)
		return length
	}
	for at := range len(text) {
		if endsScalar[text[at]] {
			return at
		}
	}
	return len(text)
}
