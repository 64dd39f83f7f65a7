// Package builtin registers every function of Shoal. Import it for that effect.
package builtin

import (
	// Each family registers itself.
	_ "github.com/shoaldb/shoal/sql/function/aggregate"
	_ "github.com/shoaldb/shoal/sql/function/array"
	_ "github.com/shoaldb/shoal/sql/function/datetime"
	_ "github.com/shoaldb/shoal/sql/function/extension"
	_ "github.com/shoaldb/shoal/sql/function/generic"
	_ "github.com/shoaldb/shoal/sql/function/json"
	_ "github.com/shoaldb/shoal/sql/function/money"
	_ "github.com/shoaldb/shoal/sql/function/network"
	_ "github.com/shoaldb/shoal/sql/function/number"
	_ "github.com/shoaldb/shoal/sql/function/numformat"
	_ "github.com/shoaldb/shoal/sql/function/ranges"
	_ "github.com/shoaldb/shoal/sql/function/regex"
	_ "github.com/shoaldb/shoal/sql/function/series"
	_ "github.com/shoaldb/shoal/sql/function/system"
	_ "github.com/shoaldb/shoal/sql/function/text"
	_ "github.com/shoaldb/shoal/sql/function/timeformat"
	_ "github.com/shoaldb/shoal/sql/pgcatalog"
)
