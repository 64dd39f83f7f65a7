package function

// What a function declares for the planner. The zero value of each allows no rewrite.

// Failure says when a call can raise an error. Running out of memory, or past the size of a value, does not count.
type Failure uint8

// The kinds of failure.
const (
	MayFail Failure = iota
	NeverFails
	// Leakproof is NeverFails, and promises as well that the call reveals nothing of its arguments but
	// its result, not even by an error about their size. It is pg_proc.proleakproof.
	Leakproof
	// AcceptsAnyFirst fails, if at all, because of its other arguments: substr(s, 2, -1) fails whatever s is.
	// If those are constants, it fails for all rows or for none.
	AcceptsAnyFirst
	// AcceptsAnySecond is the same for the second argument, as in date_trunc('day', t).
	AcceptsAnySecond
)

// Fails declares when f can fail, and returns f.
func (f *Scalar) Fails(when Failure) *Scalar {
	f.Failure = when
	return f
}

// Arithmetic is the operation that a function performs on the magnitudes of numbers, dates or
// intervals. It fails only by overflow or division by zero, which the bounds of its operands may rule out.
type Arithmetic string

// The operations, by their symbols.
const (
	Add       Arithmetic = "+"
	Subtract  Arithmetic = "-"
	Multiply  Arithmetic = "*"
	Divide    Arithmetic = "/"
	Remainder Arithmetic = "%"
	// Sign has one operand, and changes at most its sign.
	Sign Arithmetic = "±"
)

// Form marks the few functions whose meaning the planner knows.
type Form uint8

// The forms.
const (
	Opaque Form = iota
	// Like matches a string with a LIKE pattern. It fails only if the pattern ends in a backslash.
	Like
	// DateField gives the field of a date or time that its first argument names.
	DateField
	// CheckedFirst gives its first argument, null or not, unless the others make it fail.
	CheckedFirst
	// Contains is @> of jsonb.
	Contains
	// JSONString and JSONNumber give the value of a jsonb of that kind, and null for any other.
	JSONString
	JSONNumber
	// Intersects holds only of two ranges, networks or values that have a point in common, or of which one is empty.
	Intersects
	// AnyElement and AllElements compare a value with the elements of an array, by the vector.Relation that comes third.
	AnyElement
	AllElements
)

// Yield says what an aggregate's result has to do with its rows.
type Yield uint8

// The yields.
const (
	YieldsAnything Yield = iota
	// YieldsCount counts the rows in which no argument is null.
	YieldsCount
	// YieldsArgument gives the argument of one of the rows, or null.
	YieldsArgument
	// YieldsSum adds up its argument, in the type of its result.
	YieldsSum
	// YieldsArray gives an array with an element for each row, or null.
	YieldsArray
)
