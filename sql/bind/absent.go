package bind

import (
	"slices"
	"strings"
)

// systemColumns are those that every table of PostgreSQL has, beside tableoid.
var systemColumns = strings.Fields(`cmax cmin ctid xmax xmin`)

// IsSystemColumn reports whether every table of PostgreSQL has a hidden column of some name.
func IsSystemColumn(name string) bool {
	return name == tableOID || slices.Contains(systemColumns, name)
}
