package pgcatalog

import (
	"strconv"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Lock describes a lock that a session holds or waits for.
type Lock struct {
	Type, Mode string
	PID        int32
	Granted    bool
	// Relation is 0 unless it is on one, or on its rows or keys.
	Database, Relation catalog.ID
	// Key is an advisory lock's, and Integers counts those that it was given as. For any other lock that is 0.
	Key      uint64
	Integers int
}

func init() {
	listers["pg_catalog.pg_locks"] = func(d *Database, add func(row)) {
		for _, l := range d.Locks() {
			r := row{
				"locktype": str(l.Type), "database": num(l.Database), "relation": choose(l.Relation == 0, types.Null, num(l.Relation)),
				"virtualtransaction": str(strconv.Itoa(int(l.PID)) + "/0"), "pid": num(l.PID), "mode": str(l.Mode), "granted": types.BoolValue(l.Granted), "fastpath": no,
			}
			if l.Integers != 0 {
				r["classid"], r["objid"], r["objsubid"] = num(uint32(l.Key>>32)), num(uint32(l.Key)), num(l.Integers)
			}
			add(r)
		}
	}
}
