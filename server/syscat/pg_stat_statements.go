package syscat

import (
	"slices"
	"strings"
	"time"

	"github.com/shoaldb/shoal/server/history"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/extension"
	"github.com/shoaldb/shoal/sql/value/types"
)

// extensionViews are those of pg_stat_statements, with the columns of its version 1.11.
var extensionViews = map[string]table{"pg_stat_statements": totalsView, "pg_stat_statements_info": totalsInfoView}

// ExtensionView returns one that an extension has put in its schema, or nil.
func (s *Schema) ExtensionView(name catalog.Name, scope Scope) catalog.Relation {
	build := extensionViews[name.Name]
	if build == nil {
		return nil
	}
	for _, e := range scope.Txn.Extensions() {
		if e.Name == (catalog.Name{Schema: name.Schema, Name: extension.StatStatements}) {
			view := build(s, scope)
			view.Name, view.Extension = name, e.ID
			return view
		}
	}
	return nil
}

type totalRow struct {
	*history.Total
	// shown is false for another user's, of which only the user and the database are.
	shown bool
}

func (r totalRow) isShown() bool    { return r.shown }
func (r totalRow) isMeasured() bool { return r.shown && !r.Concealed }

var totalColumns = func() []column[totalRow] {
	oid := func(name string, get func(totalRow) catalog.ID) column[totalRow] {
		return column[totalRow]{name, types.OID, func(r totalRow) types.Value { return types.Value{Int: int64(get(r))} }}
	}
	float := func(name string, get func(totalRow) float64) column[totalRow] {
		return column[totalRow]{name, types.Float8, func(r totalRow) types.Value { return types.Value{Float: get(r)} }}
	}
	pages := func(name string, bytes func(totalRow) int64) column[totalRow] {
		const pageSize = 8192
		return bigint(name, func(r totalRow) int64 { return (bytes(r) + pageSize - 1) / pageSize }).when(totalRow.isMeasured)
	}
	// zeros stand for what Shoal does not have, or like PostgreSQL by default does not track.
	zeros := func(names string) (columns []column[totalRow]) {
		for name := range strings.FieldsSeq(names) {
			t, zero := types.Int8, types.Value{}
			if strings.HasSuffix(name, "_time") {
				t = types.Float8
			} else if name == "wal_bytes" {
				t, zero = types.Numeric, types.NewDecimal(0, 0).Value()
			}
			columns = append(columns, column[totalRow]{name, t, func(totalRow) types.Value { return zero }})
		}
		return columns
	}
	since := func(r totalRow) time.Time { return r.Since }
	figures := slices.Concat(
		zeros("plans total_plan_time min_plan_time max_plan_time mean_plan_time stddev_plan_time"),
		[]column[totalRow]{
			bigint("calls", func(r totalRow) int64 { return r.Calls }),
			float("total_exec_time", func(r totalRow) float64 { return r.Time }),
			float("min_exec_time", func(r totalRow) float64 { return r.Least }),
			float("max_exec_time", func(r totalRow) float64 { return r.Most }),
			float("mean_exec_time", totalRow.Mean),
			float("stddev_exec_time", totalRow.Deviation),
			bigint("rows", func(r totalRow) int64 { return r.Rows }),
		},
		zeros("shared_blks_hit"),
		[]column[totalRow]{pages("shared_blks_read", func(r totalRow) int64 { return r.BytesRead })},
		zeros("shared_blks_dirtied shared_blks_written local_blks_hit local_blks_read local_blks_dirtied local_blks_written temp_blks_read"),
		[]column[totalRow]{pages("temp_blks_written", func(r totalRow) int64 { return r.Spilled })},
		zeros(`shared_blk_read_time shared_blk_write_time local_blk_read_time local_blk_write_time temp_blk_read_time temp_blk_write_time
			wal_records wal_fpi wal_bytes jit_functions jit_generation_time jit_inlining_count jit_inlining_time
			jit_optimization_count jit_optimization_time jit_emission_count jit_emission_time jit_deform_count jit_deform_time`),
		[]column[totalRow]{instant("stats_since", since), instant("minmax_stats_since", since)},
	)
	columns := []column[totalRow]{
		oid("userid", func(r totalRow) catalog.ID { return r.Role }),
		oid("dbid", func(r totalRow) catalog.ID { return r.Database }),
		boolean("toplevel", func(totalRow) bool { return true }),
		bigint("queryid", func(r totalRow) int64 { return r.Fingerprint }).when(totalRow.isShown),
		text("query", func(r totalRow) string {
			if !r.shown {
				return "<insufficient privilege>"
			}
			return r.Text
		}),
	}
	for _, figure := range figures {
		columns = append(columns, figure.when(totalRow.isShown))
	}
	return columns
}()

func totalsView(s *Schema, scope Scope) *catalog.Virtual {
	return virtual(totalColumns, func(add func(totalRow)) error {
		reader, err := s.readHistory(scope.Context)
		if err != nil {
			return err
		}
		totals, _, err := reader.Totals(scope.Context)
		v := newViewer(scope.Actor)
		for _, total := range totals {
			total.Concealed = total.Concealed && !v.superuser
			add(totalRow{total, v.sightOf(total.Role).monitors})
		}
		return err
	})
}

type totalsInfo struct {
	evictions int64
	start     time.Time
}

var totalsInfoColumns = []column[totalsInfo]{
	bigint("dealloc", func(r totalsInfo) int64 { return r.evictions }),
	instant("stats_reset", func(r totalsInfo) time.Time { return r.start }),
}

func totalsInfoView(s *Schema, scope Scope) *catalog.Virtual {
	return virtual(totalsInfoColumns, func(add func(totalsInfo)) error {
		reader, err := s.readHistory(scope.Context)
		if err != nil {
			return err
		}
		_, evictions, err := reader.Totals(scope.Context)
		add(totalsInfo{evictions, reader.Start()})
		return err
	})
}
