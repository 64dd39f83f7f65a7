package types

import (
	"runtime"
	"slices"
	"sync"
	"weak"
)

const (
	// FirstUserOID is where the OIDs of the objects that users make start.
	FirstUserOID = 16384
	// ArrayBit turns the OID of a type that a user has made into that of its array. No object's own OID has it.
	ArrayBit = 1 << 30
)

// Class is a way of making a type, by its letter in pg_type.typtype.
type Class byte

// The classes.
const (
	ClassEnum       Class = 'e'
	ClassDomain     Class = 'd'
	ClassComposite  Class = 'c'
	ClassRange      Class = 'r'
	ClassMultirange Class = 'm'
	// ClassBase is that of citext, the one type that an extension makes.
	ClassBase Class = 'b'
)

// Description is all that reading, printing and ordering the values of a user's type takes, so that they need no catalog.
type Description struct {
	// OID is the id of the type, or of the relation whose row it is. It is 0 for the row of a system relation.
	OID uint32
	// Name is without the schema's.
	Name  string
	Class Class
	// Base is the type beneath a domain, that of a range's bounds, or the range of a multirange.
	Base Type
	// Multirange is a range's.
	Multirange Named
	// Members are an enum's, and Attributes a composite's, in order.
	Members    []Member
	Attributes []Attribute
}

// Named identifies a user's type.
type Named struct {
	OID  uint32 `json:"id"`
	Name string `json:"name"`
}

// Definition is an interned Description: equal ones have one address, which keeps types comparable. It is immutable.
type Definition struct {
	Description
	// encoded is what it is interned by, and how it travels.
	encoded string
	// These are known of everything within it, so that asking takes no walk.
	unordered, hasDomain bool
}

// Define returns the type that holds its values as a kind does. A domain's kind is its base's.
func Define(kind Kind, d Description) Type {
	if d.Class == ClassDomain {
		t := d.Base
		t.Domain = intern(d)
		return t
	}
	return Type{Kind: kind, Defined: intern(d)}
}

// definitions has a weak.Pointer to each Definition that is in use, by its encoding.
var definitions sync.Map

func interned(encoded string) *Definition {
	if known, found := definitions.Load(encoded); found {
		return known.(weak.Pointer[Definition]).Value()
	}
	return nil
}

// interning keeps two goroutines from making twins.
var interning sync.Mutex

func intern(d Description) *Definition {
	encoded := d.encode()
	interning.Lock()
	defer interning.Unlock()
	if known := interned(encoded); known != nil {
		return known
	}
	made := &Definition{Description: d, encoded: encoded, hasDomain: d.Base.HasDomain()}
	made.Members, made.Attributes = slices.Clone(d.Members), slices.Clone(d.Attributes)
	for _, a := range d.Attributes {
		made.unordered, made.hasDomain = made.unordered || !a.Type.Ordered(), made.hasDomain || a.Type.HasDomain()
	}
	entry := weak.Make(made)
	definitions.Store(encoded, entry)
	runtime.AddCleanup(made, func(key string) { definitions.CompareAndDelete(key, entry) }, encoded)
	return made
}

// Undescribed returns a user's type, or its array, of which only the OID is known. That is enough to store its values.
func Undescribed(oid uint32) Type {
	t := EnumOf(oid&^ArrayBit, "", nil)
	t.Array = oid&ArrayBit != 0
	return t
}

// UserOID returns the id of the user's type that t is, or is an array of. For a built-in type it is 0.
func (t Type) UserOID() uint32 {
	switch {
	case t.Domain != nil:
		return t.Domain.OID
	case t.Defined != nil:
		return t.Defined.OID
	}
	return 0
}

// IsDomain reports whether t is one. An array of a domain is not.
func (t Type) IsDomain() bool { return t.Domain != nil && t.Array == t.Domain.Base.Array }

// HasDomain reports whether t is a domain, or has one among its elements or fields at any depth.
func (t Type) HasDomain() bool { return t.Domain != nil || t.Defined != nil && t.Defined.hasDomain }

// Plain returns the type in which values of t are held and computed: t without any domain.
func (t Type) Plain() Type { t.Domain = nil; return t }

// Beneath returns the first type beneath t that is no domain. It may be an array of one.
func (t Type) Beneath() Type {
	for t.IsDomain() {
		t = t.Domain.Base
	}
	return t
}
