package function

// Routine marks the signature of a function that a user has defined. Such a function is in no
// registry: one is made for each statement that calls it. Its body may take long or never
// return, so it is not run on values that no row has.
type Routine struct {
	// Encode returns what another node makes the function from.
	Encode func() ([]byte, error)
}

// DecodeRoutine reverses Routine.Encode. It gives a *Scalar, a *Set or an *Aggregate. Package routine provides it.
var DecodeRoutine func(encoded []byte) (Declared, error)

// routineMark begins an encoded routine, and no function's ID.
const routineMark = 0
