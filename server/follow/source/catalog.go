package source

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/extension"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/collation"
)

var (
	//go:embed fingerprint.sql
	fingerprintSQL string
	//go:embed outline.sql
	outlineSQL string
	//go:embed objects.sql
	objectsSQL string
)

// Scope says which part of a catalog is wanted.
type Scope struct {
	// The tables are those of the Publications, or if there are none, Tables with their partitions.
	Publications []string
	Tables       []uint32
	// Schemas are those whose types, routines and views are wanted.
	Schemas []string
	// Known has the partitioned tables that are wanted even with no partition left.
	Known []uint32
}

// Version identifies a state of the catalog. All that it shows was committed before Position.
type Version struct {
	Fingerprint string
	Position    catalog.LSN
}

// Catalog is a part of the source's.
type Catalog struct {
	Version
	// Objects are in an order in which most can be created. The largest table is the first.
	Objects []Object
	// Others has the tables outside the scope, and whether each is a partition.
	Others map[uint32]bool
	// Collation is the database's, or empty for code point order.
	Collation string
}

// Version costs far less than reading the catalog.
func (c *Conn) Version(ctx context.Context) (Version, error) {
	return queryRow[Version](ctx, c, fingerprintSQL)
}

// AwaitVisible returns once queries see some transactions that the stream has brought. The stream
// has a commit as soon as it is flushed, and queries only later, after any synchronous standby has it.
func (c *Conn) AwaitVisible(ctx context.Context, transactions []uint32) error {
	type snapshot struct {
		Next    uint32
		Running []uint32
	}
	for len(transactions) > 0 {
		now, err := queryRow[snapshot](ctx, c, `
			SELECT pg_snapshot_xmax(s)::xid::text::int8 AS next, ARRAY(SELECT pg_snapshot_xip(s)::xid::text::int8) AS running FROM pg_current_snapshot() s`)
		hidden := func(xid uint32) bool { return int32(xid-now.Next) >= 0 || slices.Contains(now.Running, xid) } // IDs wrap around
		if err != nil || !slices.ContainsFunc(transactions, hidden) {
			return err
		} else if err := pause(ctx, 5*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}

// Catalog returns the present one.
func (c *Conn) Catalog(ctx context.Context, scope Scope) (*Catalog, error) {
	return c.catalogAt(ctx, "", scope)
}

// catalogAt reads an exported snapshot's, or for no name, the present one. Printing definitions locks their tables, so
// it gives way at once to whatever else has a lock: waiting could make a user's migration the victim of a deadlock.
func (c *Conn) catalogAt(ctx context.Context, snapshot string, scope Scope) (*Catalog, error) {
	for {
		if err := c.Exec(ctx, begin(snapshot)+"; SET LOCAL lock_timeout = '50ms'"); err != nil {
			return nil, err
		}
		read, err := c.readCatalog(ctx, scope)
		if ended := c.Exec(ctx, "ROLLBACK"); !sqlerr.Is(err, sqlerr.LockNotAvailable) {
			return read, cmp.Or(err, ended)
		}
		if err := pause(ctx, 250*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

func (c *Conn) readCatalog(ctx context.Context, scope Scope) (_ *Catalog, err error) {
	read := &Catalog{Others: map[uint32]bool{}}
	if err := c.CheckPublications(ctx, scope.Publications); err != nil {
		return nil, err
	}
	rows, err := query[*outlined](ctx, c, outlineSQL, Array(scope.Publications))
	if err != nil {
		return nil, err
	}
	tables, wanted := newOutline(rows, scope), []uint32{}
	for _, t := range rows {
		if t.wanted {
			wanted = append(wanted, t.OID)
		} else {
			read.Others[t.OID] = t.Parent != 0
		}
	}
	var extensions []string
	for _, e := range extension.All {
		if e.Name == extension.CIText || e.Name != extension.PLpgSQL && len(scope.Schemas) > 0 {
			extensions = append(extensions, e.Name)
		}
	}
	streamed := strconv.FormatBool(len(scope.Publications) > 0)
	objects, err := query[struct{ Object Object }](ctx, c, objectsSQL, Array(wanted), Array(scope.Schemas), Array(extensions), streamed)
	if err != nil {
		return nil, err
	}
	for _, row := range objects {
		if row.Object.Kind == Table {
			tables.complete(&row.Object)
		}
		read.Objects = append(read.Objects, row.Object)
	}
	if read.Collation, err = c.collation(ctx); err != nil {
		return nil, err
	}
	// It comes last, since some of the functions above see what has been committed since the snapshot.
	read.Version, err = c.Version(ctx)
	return read, err
}

func (c *Conn) collation(ctx context.Context) (string, error) {
	database, err := queryRow[struct{ Provider, Libc, ICU string }](ctx, c, `
		SELECT datlocprovider AS provider, datcollate AS libc, coalesce(to_json(d) ->> 'datlocale', to_json(d) ->> 'daticulocale') AS icu
		FROM pg_database d WHERE datname = current_database()`)
	name := database.Libc
	if database.Provider == "i" {
		name = collation.Locale(database.ICU) + collation.ICUSuffix
	}
	if err != nil || database.Provider == "b" || slices.Contains([]string{"c", "posix", "c.utf8", "c.utf-8"}, strings.ToLower(name)) {
		return "", err
	} else if collation.Check(name) != nil { // as Windows names them
		return "unicode", nil
	}
	return name, nil
}

// outlined is a row of outline.sql.
type outlined struct {
	OID, Parent, File uint32
	// Named is set if some publication lists the table itself.
	Partitioned, Sent, Named bool
	// Attached changes if it is attached again, and Entries if it is put in a publication again.
	Attached, Entries string
	Filter            string
	// Listed, unless nil, has the only columns that are published.
	Listed []int

	partitions []*outlined
	wanted     bool
}

type outline map[uint32]*outlined

// newOutline decides which tables are wanted: those whose rows are, and the partitioned ones of which no row would be missing.
func newOutline(rows []*outlined, scope Scope) outline {
	o := outline{}
	for _, t := range rows {
		o[t.OID] = t
	}
	for _, t := range rows {
		if parent := o[t.Parent]; parent != nil {
			parent.partitions = append(parent.partitions, t)
		}
	}
	var decide func(t *outlined, chosen bool)
	decide = func(t *outlined, chosen bool) {
		chosen = chosen || t.Entries != "" || slices.Contains(scope.Tables, t.OID)
		if t.Sent || !t.Partitioned {
			t.wanted = chosen && (t.Sent || len(scope.Publications) == 0)
			return
		}
		t.wanted = chosen || len(t.partitions) > 0 || slices.Contains(scope.Known, t.OID)
		for _, p := range t.partitions {
			decide(p, chosen)
			t.wanted = t.wanted && p.wanted
		}
	}
	for _, t := range rows {
		if o[t.Parent] == nil {
			decide(t, false)
		}
	}
	return o
}

// complete adds to a table what its publications and its place among partitions say.
func (o outline) complete(table *Object) {
	t := o[table.OID]
	if parent := o[t.Parent]; parent != nil && parent.wanted {
		table.Parent = t.Parent
	} else {
		table.Bound = ""
	}
	if t.Listed != nil {
		table.Columns = slices.DeleteFunc(table.Columns, func(c Column) bool { return !slices.Contains(t.Listed, c.Number) })
	}
	var membership strings.Builder
	for above := t; above != nil; above = o[above.Parent] {
		fmt.Fprintf(&membership, "%s/%s;", above.Entries, above.Attached)
	}
	if t.Partitioned && t.Sent { // the stream says nothing when a partition of it comes, goes or is truncated
		table.Flat, table.PartitionKey = true, ""
		for queue := slices.Clone(t.partitions); len(queue) > 0; queue = append(queue[1:], queue[0].partitions...) {
			fmt.Fprintf(&membership, "%d/%s;", queue[0].File, queue[0].Attached)
		}
	}
	table.MayUnlog = !t.Named
	table.Filter, table.Membership = t.Filter, strconv.FormatUint(xxh3.HashString(membership.String()), 16)
}
