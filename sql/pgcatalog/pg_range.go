package pgcatalog

func init() { listers["pg_catalog.pg_range"] = listRanges }

func listRanges(_ *Database, add func(row)) {
	for _, t := range allTypes() {
		if t.IsRange() {
			add(row{"rngtypid": typeID(t), "rngsubtype": typeID(t.Subtype()), "rngmultitypid": typeID(t.Multirange())})
		}
	}
}
