package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

func (s *scope) sampledItem(n *pg.RangeTableSample) (*fromItem, error) {
	return nil, sqlerr.Unsupported("TABLESAMPLE").At(n.Location)
}
