// Package access says who may do what: roles, owners and privileges, by PostgreSQL 17's rules.
//
// An Actor answers questions from an immutable Catalog, and an Admin carries out the statements
// that change one. Neither does any I/O. Structs with JSON names are stored as they are.
package access

import (
	"fmt"
	"strings"
)

// Privileges is a set of them.
type Privileges uint16

// The privileges, in the order in which an aclitem lists them.
const (
	Insert Privileges = 1 << iota
	Select
	Update
	Delete
	Truncate
	References
	Trigger
	Execute
	Usage
	Create
	Temporary
	Connect
	Maintain
)

const letters = "arwdDxtXUCTcm"

var privilegeNames = strings.Fields("INSERT SELECT UPDATE DELETE TRUNCATE REFERENCES TRIGGER EXECUTE USAGE CREATE TEMPORARY CONNECT MAINTAIN")

// Named returns the privilege that a keyword stands for, in any case, or 0.
func Named(word string) Privileges {
	for i, name := range privilegeNames {
		if strings.EqualFold(name, word) || name == "TEMPORARY" && strings.EqualFold(word, "TEMP") {
			return 1 << i
		}
	}
	return 0
}

// Each returns the members of the set.
func (p Privileges) Each() (each []Privileges) {
	for one := Insert; one <= Maintain; one <<= 1 {
		if p&one != 0 {
			each = append(each, one)
		}
	}
	return each
}

// String returns the keywords.
func (p Privileges) String() string {
	var names []string
	for i, name := range privilegeNames {
		if p&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// Letters returns the set as an aclitem spells it, with a star after each that is grantable.
func (p Privileges) Letters(grantable Privileges) string {
	var text []byte
	for i := range letters {
		if p&(1<<i) != 0 {
			text = append(text, letters[i])
		}
		if p&grantable&(1<<i) != 0 {
			text = append(text, '*')
		}
	}
	return string(text)
}

// ParseLetters reverses Letters.
func ParseLetters(text string) (p, grantable Privileges, err error) {
	var last Privileges
	for _, letter := range text {
		if at := strings.IndexRune(letters, letter); at >= 0 {
			last = 1 << at
			p |= last
		} else if letter == '*' {
			grantable |= last
		} else {
			return 0, 0, fmt.Errorf("%q is not the letter of a privilege", letter)
		}
	}
	return p, grantable, nil
}

// MarshalText returns the stored form.
func (p Privileges) MarshalText() ([]byte, error) { return []byte(p.Letters(0)), nil }

// UnmarshalText reads the stored form.
func (p *Privileges) UnmarshalText(text []byte) (err error) {
	*p, _, err = ParseLetters(string(text))
	return err
}

// Class is a kind of object, as far as privileges tell kinds apart. Its text is stored.
type Class string

// The classes. A view is a Table.
const (
	Database Class = "database"
	Schema   Class = "schema"
	Table    Class = "table"
	Sequence Class = "sequence"
	Type     Class = "type"
	Function Class = "function"
	// Index has an owner and no privileges.
	Index Class = "index"
)

// classes has what ALL PRIVILEGES means for each, and what everyone has until it is revoked.
var classes = map[Class]struct{ all, public Privileges }{
	Database: {Create | Temporary | Connect, Temporary | Connect},
	Schema:   {all: Usage | Create},
	Table:    {all: Insert | Select | Update | Delete | Truncate | References | Trigger | Maintain},
	Sequence: {all: Select | Update | Usage},
	Type:     {Usage, Usage},
	Function: {Execute, Execute},
}

// All returns the privileges that apply to the class.
func (c Class) All() Privileges { return classes[c].all }
