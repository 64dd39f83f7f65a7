package pgcatalog

import (
	"time"

	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	listers["pg_catalog.pg_timezone_names"] = func(_ *Database, add func(row)) {
		now := time.Now().UnixMicro()
		for _, zone := range calendar.Zones() {
			r := ruleRow(zone.RuleAt(now))
			r["name"] = str(zone.Name())
			add(r)
		}
	}
	listers["pg_catalog.pg_timezone_abbrevs"] = func(_ *Database, add func(row)) {
		for _, rule := range calendar.Abbreviations(time.Now().UnixMicro()) {
			add(ruleRow(rule))
		}
	}
}

func ruleRow(rule calendar.Rule) row {
	offset := types.Span{Micros: int64(rule.Offset) * calendar.Second}
	return row{"abbrev": str(rule.Abbreviation), "utc_offset": {Span: offset}, "is_dst": types.BoolValue(rule.Daylight)}
}
