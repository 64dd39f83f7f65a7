package function

// Pure1 is Unary for a function that needs no Env and cannot fail.
func Pure1[A, R Native](f func(A) R) Kernel {
	return Unary(func(_ *Env, a A) (R, error) { return f(a), nil })
}

// Pure2 is Pure1 for two arguments.
func Pure2[A, B, R Native](f func(A, B) R) Kernel {
	return Binary(func(_ *Env, a A, b B) (R, error) { return f(a, b), nil })
}

// Try1 is Unary for a function that needs no Env.
func Try1[A, R Native](f func(A) (R, error)) Kernel {
	return Unary(func(_ *Env, a A) (R, error) { return f(a) })
}

// Try2 is Try1 for two arguments.
func Try2[A, B, R Native](f func(A, B) (R, error)) Kernel {
	return Binary(func(_ *Env, a A, b B) (R, error) { return f(a, b) })
}

// Try3 is Try1 for three arguments.
func Try3[A, B, C, R Native](f func(A, B, C) (R, error)) Kernel {
	return Ternary(func(_ *Env, a A, b B, c C) (R, error) { return f(a, b, c) })
}

// Optional reads an argument that shorter overloads leave out.
func Optional[T Native](call *Call, arg, row int, absent T) T {
	if arg >= len(call.Args) {
		return absent
	}
	return Reader[T]()(call.Args[arg], row)
}

// EachRow makes a Kernel of a function that appends one row's result to call.Out
// itself. Each call site has its own state, which starts as zero. Canceling is as in RowWise.
func EachRow[State any](f func(state *State, call *Call, row int) error) Kernel {
	return func() Body {
		state := new(State)
		return func(call *Call) error {
			for row := range call.Len {
				if err := call.Env.Poll(); err != nil {
					return err
				}
				if err := f(state, call, row); err != nil {
					return err
				}
			}
			return call.Env.Poll()
		}
	}
}
