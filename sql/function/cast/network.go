package cast

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/network"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	direct[[2]types.Kind{types.KindCIDR, types.KindInet}] = conversion{context: Implicit, kernel: relabel}
	declare(types.Inet, types.CIDR, Assignment, function.Pure1(func(s string) string { return network.Encode(network.Decode(s).Masked()) }))
	for _, to := range []types.Kind{types.KindText, types.KindVarchar, types.KindChar, types.KindCIText} {
		// Unlike its output, the text of an inet always has the mask, as that of a cidr does.
		showMask := func(_, to types.Type, lenient bool) function.Kernel { return format(types.CIDR, to, lenient) }
		direct[[2]types.Kind{types.KindInet, to}] = conversion{context: Assignment, kernel: showMask}
		direct[[2]types.Kind{types.KindCIDR, to}] = conversion{context: Assignment, kernel: showMask}
	}
	declare(types.MAC, types.MAC8, Implicit, function.Pure1(codec.WidenMAC))
	declare(types.MAC8, types.MAC, Implicit, function.Try1(func(octets string) (string, error) {
		if len(octets) < 8 || octets[3:5] != "\xff\xfe" {
			return "", sqlerr.New(sqlerr.NumericValueOutOfRange, "macaddr8 data out of range to convert to macaddr")
		}
		return octets[:3] + octets[5:], nil
	}))
}
