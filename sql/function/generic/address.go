package generic

import (
	"math"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	function.Declare("row_address", types.TID, function.Try1(rowAddress), types.Int8).Internal = true
	function.Declare("xid_as_integer", types.Int4, function.Try1(func(xid int64) (int32, error) { return int32(xid), nil }), types.XID).Internal = true
}

// rowAddress returns the ctid of a row id. An offset has 16 bits and counts from 1, so a block takes as many pages as its most rows would.
func rowAddress(id int64) (int64, error) {
	const rowsPerPage, pagesPerBlock = 1 << 15, 1 << 5
	block, place := id>>32, int64(uint32(id))
	page := block*pagesPerBlock + place/rowsPerPage
	if page > math.MaxUint32 {
		return 0, sqlerr.New(sqlerr.ProgramLimitExceeded, "the table has had too many blocks for its rows to have a ctid")
	}
	return page<<16 | (place%rowsPerPage + 1), nil
}
