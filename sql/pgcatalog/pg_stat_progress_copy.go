package pgcatalog

import "github.com/shoaldb/shoal/sql/catalog"

// Load is a COPY FROM that is running.
type Load struct {
	Table    catalog.ID
	FromFile bool
	// TotalBytes is 0 unless the input is files.
	Bytes, TotalBytes, Rows int64
}

func init() {
	listers["pg_catalog.pg_stat_progress_copy"] = func(d *Database, add func(row)) {
		for _, s := range d.Sessions() {
			if l := s.Load; l != nil && d.Actor.Monitors(s.Role) {
				add(row{
					"pid": num(s.PID), "datid": num(d.ID), "datname": str(s.Database), "relid": num(l.Table),
					"command": str("COPY FROM"), "type": str(choose(l.FromFile, "FILE", "PIPE")),
					"bytes_processed": num(l.Bytes), "bytes_total": num(l.TotalBytes), "tuples_processed": num(l.Rows),
				})
			}
		}
	}
}
