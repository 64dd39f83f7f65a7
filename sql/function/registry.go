package function

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/value/types"
)

// The registries. They are filled while packages initialize, and only read afterwards.
var (
	Scalars    Registry[*Scalar]
	Aggregates Registry[*Aggregate]
	Sets       Registry[*Set]
)

// Declared is any kind of function.
type Declared interface{ Declaration() *Signature }

// Declaration returns s.
func (s *Signature) Declaration() *Signature { return s }

// ID identifies an overload, as in "substr(text,integer)".
func (s *Signature) ID() string {
	args := make([]string, len(s.Args))
	for i, arg := range s.Args {
		args[i] = arg.String()
	}
	if s.Extension != "" {
		return s.Extension + "." + s.Name + "(" + strings.Join(args, ",") + ")"
	}
	return s.Name + "(" + strings.Join(args, ",") + ")"
}

// Registry holds the functions of one kind.
type Registry[F Declared] struct {
	byName map[string][]F
	byID   map[string]F
}

// Register adds f and returns it.
func (r *Registry[F]) Register(f F) F {
	if r.byID == nil {
		r.byName, r.byID = map[string][]F{}, map[string]F{}
	}
	signature := f.Declaration()
	if _, taken := r.byID[signature.ID()]; taken {
		panic("function: " + signature.ID() + " is declared twice")
	}
	r.byID[signature.ID()] = f
	r.byName[signature.Name] = append(r.byName[signature.Name], f)
	return f
}

// Named returns the overloads of name.
func (r *Registry[F]) Named(name string) []F { return r.byName[name] }

// ByID returns nil unless a function has the ID.
func (r *Registry[F]) ByID(id string) F { return r.byID[id] }

// Must returns the overload declared with exactly these arguments. It is for
// the planner's own calls, where a miss is a bug.
func (r *Registry[F]) Must(name string, args ...types.Type) F {
	id := (&Signature{Name: name, Args: args}).ID()
	f, ok := r.byID[id]
	if !ok {
		panic("function: " + id + " is not declared")
	}
	return f
}

// All returns every function, ordered by ID.
func (r *Registry[F]) All() []F {
	all := make([]F, 0, len(r.byID))
	for _, id := range slices.Sorted(maps.Keys(r.byID)) {
		all = append(all, r.byID[id])
	}
	return all
}

// GobEncode sends a function to another node by its ID, or a routine whole.
func (s *Signature) GobEncode() ([]byte, error) {
	if s.Routine == nil {
		return []byte(s.ID()), nil
	}
	encoded, err := s.Routine.Encode()
	return append([]byte{routineMark}, encoded...), err
}

// GobDecode finds the function that GobEncode named.
func (f *Scalar) GobDecode(id []byte) error { return decode(Scalars.byID, id, f) }

// GobDecode finds the function that GobEncode named.
func (f *Aggregate) GobDecode(id []byte) error { return decode(Aggregates.byID, id, f) }

// GobDecode finds the function that GobEncode named.
func (f *Set) GobDecode(id []byte) error { return decode(Sets.byID, id, f) }

func decode[F Scalar | Aggregate | Set](byID map[string]*F, id []byte, into *F) error {
	f, ok := byID[string(id)]
	if id[0] == routineMark {
		routine, err := DecodeRoutine(id[1:])
		if err != nil {
			return err
		}
		f, ok = any(routine).(*F)
	}
	if !ok {
		return fmt.Errorf("function %s is unknown to this node", id)
	}
	*into = *f
	return nil
}
