package sqlerr

import (
	"errors"
	"strings"
)

// AsDataError returns err if some value caused it, as with a failed cast, and otherwise nil.
// Only such an error may be put off until the value is needed: the others say that the statement cannot go on.
func AsDataError(err error) *Error {
	known, ok := errors.AsType[*Error](err)
	if !ok {
		return nil
	}
	switch known.Code[:2] {
	case "08", "40", "53", "57", "58", "XX": // connection, rollback, resources, intervention, system, internal
		return nil
	}
	return known
}

// Pack returns e as a string that a column can hold.
func (e *Error) Pack() string {
	return strings.Join([]string{string(e.Code), e.Detail, e.Hint, e.Where, e.Message}, "\x00")
}

// Unpack is the inverse of Pack. The result does not refer to packed.
func Unpack(packed string) *Error {
	fields := strings.SplitN(strings.Clone(packed), "\x00", 5)
	return &Error{Code: Code(fields[0]), Detail: fields[1], Hint: fields[2], Where: fields[3], Message: fields[4]}
}
