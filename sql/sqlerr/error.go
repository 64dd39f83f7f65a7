// Package sqlerr is the error that reaches a client: a SQLSTATE, a message in
// PostgreSQL's wording, and optionally where in the statement it arose.
//
// An Error holds only plain fields, so it crosses between nodes unchanged.
package sqlerr

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
)

// Error is a failure that a user can be told about.
type Error struct {
	Code    Code
	Message string
	Detail  string
	Hint    string
	// Where is the CONTEXT line, such as the line of a COPY.
	Where string
	// Schema, Table and Constraint name the key that was violated, for drivers.
	Schema, Table, Constraint string
	// Offset is one more than the byte offset in the query text; 0 is unknown.
	Offset int
	// Column and DataType are given only by a routine's RAISE.
	Column, DataType string
	// Stack is set for a panic. It goes to the log, never to the client.
	Stack string
}

// New returns an error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Unsupported names a feature that Shoal does not have.
func Unsupported(format string, args ...any) *Error {
	return New(FeatureNotSupported, format+" is not supported", args...)
}

// Internal reports a broken invariant: a bug in Shoal, not in the statement.
func Internal(format string, args ...any) *Error {
	return New(InternalError, format, args...)
}

func (e *Error) Error() string { return e.Message }

// SQLState returns the five-character code.
func (e *Error) SQLState() string { return string(e.Code) }

// WithDetail returns a copy with a DETAIL line.
func (e Error) WithDetail(format string, args ...any) *Error {
	e.Detail = fmt.Sprintf(format, args...)
	return &e
}

// WithHint returns a copy with a HINT line.
func (e Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return &e
}

// At returns a copy that points at a byte offset of the query text, unless the
// error has a position already or the offset is negative.
func (e Error) At(offset int32) *Error {
	if e.Offset == 0 && offset >= 0 {
		e.Offset = int(offset) + 1
	}
	return &e
}

// From finds the Error in err's chain, or describes err as one. It returns nil for nil.
func From(err error) *Error {
	var known *Error
	var coded interface{ SQLState() string }
	switch {
	case err == nil:
		return nil
	case errors.As(err, &known):
		return known
	case errors.As(err, &coded):
		return New(Code(coded.SQLState()), "%s", err)
	case errors.Is(err, context.Canceled):
		return New(QueryCanceled, "canceling statement due to user request")
	default:
		return Internal("%s", err)
	}
}

// Is reports whether err carries the code.
func Is(err error, code Code) bool { return err != nil && From(err).Code == code }

// Recover turns a panic into *err. Every goroutine that works for a query defers
// it, so that a bug fails the query and not the node. A panic with an *Error is no bug, and gives that.
func Recover(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Error:
		*err = cause
	default:
		failure := Internal("internal error: %v", cause)
		failure.Stack = string(debug.Stack())
		*err = failure
	}
}

// At returns a new error that points into the statement.
func At(offset int32, code Code, format string, args ...any) *Error {
	return New(code, format, args...).At(offset)
}

// Located is Error.At for an error that may be nil.
func Located(err error, offset int32) error {
	if err == nil {
		return nil
	}
	return From(err).At(offset)
}

// Unlocated drops the position of an error that arose in a text which the client has not sent. The error may be nil.
func Unlocated(err error) error {
	if err == nil {
		return nil
	}
	moved := *From(err)
	moved.Offset = 0
	return &moved
}
