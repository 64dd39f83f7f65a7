package catalog

import (
	"fmt"
	"slices"
)

// Routine is a function, a procedure or an aggregate that a user has defined. It counts as a relation because it
// shares their ways of being owned, altered and dropped. Its name is its own, though, and may be overloaded.
type Routine struct {
	Header
	// Uses has all that it cannot be without: its types, and what its defaults and a standard body name.
	Uses []ID
	RoutineShape
}

// RoutineShape is the stored form of a routine. Types are given by their OIDs.
type RoutineShape struct {
	Kind       RoutineKind `json:"kind"`
	Parameters []Parameter `json:"parameters,omitempty"`
	Result     uint32      `json:"result"`
	ReturnsSet bool        `json:"returns_set,omitempty"`

	Language Language `json:"language,omitempty"`
	Body     string   `json:"body,omitempty"`
	Form     BodyForm `json:"form,omitempty"`
	// Steps is set for an aggregate, which has no body.
	Steps *AggregateSteps `json:"steps,omitempty"`

	Volatility      Volatility `json:"volatility"`
	Strict          bool       `json:"strict,omitempty"`
	SecurityDefiner bool       `json:"security_definer,omitempty"`
	Leakproof       bool       `json:"leakproof,omitempty"`
	// Settings hold while it runs.
	Settings []Default `json:"settings,omitempty"`

	// These are kept for dumps.
	Parallel string  `json:"parallel"`
	Cost     float64 `json:"cost"`
	Rows     float64 `json:"rows,omitempty"`
}

// RoutineKind is what SQL calls a routine. Its text is stored.
type RoutineKind string

// The kinds.
const (
	Function  RoutineKind = "function"
	Procedure RoutineKind = "procedure"
	Aggregate RoutineKind = "aggregate"
)

// Language is that of a routine's body. Its text is stored.
type Language string

// The languages.
const (
	SQL     Language = "sql"
	PLpgSQL Language = "plpgsql"
)

// BodyForm says how a body was written. Its text is stored.
type BodyForm string

// The forms. The last two are the standard's, whose names are resolved when the routine is created.
const (
	QuotedBody BodyForm = ""
	ReturnBody BodyForm = "return" // stored as a SELECT
	AtomicBody BodyForm = "atomic"
)

// Volatility is what a routine's author has promised. Its text is stored.
type Volatility string

// The volatilities.
const (
	Immutable Volatility = "immutable"
	Stable    Volatility = "stable"
	Volatile  Volatility = "volatile"
)

// Parameter is one of a routine's.
type Parameter struct {
	Name string `json:"name,omitempty"`
	Mode Mode   `json:"mode"`
	Type uint32 `json:"type"`
	// Default is stored SQL, or empty.
	Default string `json:"default,omitempty"`
}

// Mode says which way a parameter's value goes, by its letter in pg_proc.proargmodes.
type Mode string

// The modes.
const (
	In       Mode = "i"
	Out      Mode = "o"
	InOut    Mode = "b"
	Variadic Mode = "v"
	// TableColumn is a column of RETURNS TABLE.
	TableColumn Mode = "t"
)

// IsInput reports whether a caller gives the parameter a value.
func (p Parameter) IsInput() bool { return p.Mode != Out && p.Mode != TableColumn }

// IsOutput reports whether the parameter is a part of the result.
func (p Parameter) IsOutput() bool { return p.Mode != In && p.Mode != Variadic }

// AggregateSteps is how an aggregate computes its result.
type AggregateSteps struct {
	State uint32 `json:"state"`
	// Initial is the text of the first state, or nil for null.
	Initial    *string     `json:"initial,omitempty"`
	Transition FunctionRef `json:"transition"`
	Final      FunctionRef `json:"final,omitzero"`
	// FinalExtra passes Final a null for each argument too.
	FinalExtra bool `json:"final_extra,omitempty"`
	// Combine is kept for dumps.
	Combine FunctionRef `json:"combine,omitzero"`
}

// FunctionRef is a routine, or else a built-in function.
type FunctionRef struct {
	Routine ID     `json:"routine,omitempty"`
	Builtin string `json:"builtin,omitempty"`
}

// The OIDs of the pseudo-types that only a routine's signature can have.
const (
	CStringOID               = 2275
	TriggerOID               = 2279
	InternalOID              = 2281
	AnyNonArrayOID           = 2776
	AnyEnumOID               = 3500
	EventTriggerOID          = 3838
	AnyCompatibleNonArrayOID = 5079
)

// Places returns the positions of the parameters that pass a test.
func (r *RoutineShape) Places(test func(Parameter) bool) (places []int) {
	for i, p := range r.Parameters {
		if test(p) {
			places = append(places, i)
		}
	}
	return places
}

// InputTypes returns what tells the routine from others of its name.
func (r *RoutineShape) InputTypes() (oids []uint32) {
	for _, place := range r.Places(Parameter.IsInput) {
		oids = append(oids, r.Parameters[place].Type)
	}
	return oids
}

// Outputs returns the output parameters, each with the name that it has in a result.
func (r *RoutineShape) Outputs() []Parameter {
	outputs := slices.DeleteFunc(slices.Clone(r.Parameters), func(p Parameter) bool { return !p.IsOutput() })
	for i := range outputs {
		if outputs[i].Name == "" {
			outputs[i].Name = fmt.Sprintf("column%d", i+1)
		}
	}
	return outputs
}

// IsTrigger reports whether only a trigger could call the routine.
func (r *RoutineShape) IsTrigger() bool { return r.Result == TriggerOID || r.Result == EventTriggerOID }

// IsRoutine reports whether a relation is one.
func IsRoutine(relation Relation) bool {
	_, is := relation.(*Routine)
	return is
}
