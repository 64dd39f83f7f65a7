package source

import (
	"cmp"
	"context"
	_ "embed"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

//go:embed survey.sql
var surveySQL string

// Problem is something about a source that is in the way, and what mends it, if anything does.
type Problem struct{ What, Remedy string }

func (p Problem) String() string {
	if p.Remedy == "" {
		return p.What
	}
	return p.What + ". To mend that: " + p.Remedy
}

// Candidate is a table that might be followed. It is a row of survey.sql.
type Candidate struct {
	OID, Parent uint32
	// Name is qualified, as SQL writes it.
	Schema, Name string
	// Rows is an estimate.
	Rows                                      int64
	Partitioned, Foreign, Unlogged, Inherited bool
	// Keyed is set if it has a primary key, which a new partition would get too, and Identified if it has a replica identity.
	Keyed, Identified        bool
	User, Owner              string
	Owned, Readable, Policed bool
	Published                bool

	partitions []*Candidate
}

// Survey returns the tables that are not partitions, and whether each is listed in a publication.
func (c *Conn) Survey(ctx context.Context, publication string) (tables []*Candidate, _ error) {
	rows, err := query[*Candidate](ctx, c, surveySQL, publication)
	byOID := map[uint32]*Candidate{}
	for _, t := range rows {
		byOID[t.OID] = t
	}
	for _, t := range rows {
		if parent := byOID[t.Parent]; parent != nil {
			parent.partitions = append(parent.partitions, t)
		} else {
			tables = append(tables, t)
		}
	}
	return tables, err
}

// Family returns the table and its partitions of every depth.
func (t *Candidate) Family() []*Candidate {
	family := []*Candidate{t}
	for _, p := range t.partitions {
		family = append(family, p.Family()...)
	}
	return family
}

func (t *Candidate) leaves() []*Candidate {
	return slices.DeleteFunc(t.Family(), func(member *Candidate) bool { return member.Partitioned })
}

// entries returns what to list in a publication. To list a partitioned table is to publish all the partitions that it will ever have.
func (t *Candidate) entries() []*Candidate {
	if t.Keyed {
		return []*Candidate{t}
	}
	return t.leaves()
}

// Unfit returns why the table cannot be copied, or if streamed, kept up. Otherwise it returns nil.
func (t *Candidate) Unfit(streamed bool) *Problem {
	for _, leaf := range t.leaves() {
		switch subject := "table " + leaf.Name; {
		case leaf.Foreign:
			return &Problem{What: subject + " is a foreign table"}
		case leaf.Inherited:
			return &Problem{What: subject + " has tables that inherit from it"}
		case streamed && leaf.Unlogged:
			return &Problem{subject + " is unlogged", "ALTER TABLE " + leaf.Name + " SET LOGGED;"}
		case streamed && !leaf.Identified:
			return &Problem{subject + " has no replica identity, so publishing it would make its UPDATEs and DELETEs fail",
				"ALTER TABLE " + leaf.Name + " REPLICA IDENTITY FULL;  -- or give it a primary key"}
		}
	}
	return nil
}

// Forbidden returns what keeps the user from copying the table, or from publishing it if that is wanted.
func (t *Candidate) Forbidden(publish bool) (problems []Problem) {
	for _, leaf := range t.leaves() {
		if !leaf.Readable {
			problems = append(problems, Problem{t.User + " may not read " + leaf.Name,
				"GRANT USAGE ON SCHEMA " + text.QuoteIdentifier(leaf.Schema) + " TO " + t.User + "; GRANT SELECT ON " + leaf.Name + " TO " + t.User + ";"})
		} else if leaf.Policed {
			problems = append(problems, Problem{"row security may hide rows of " + leaf.Name + " from " + t.User, "ALTER ROLE " + t.User + " BYPASSRLS;"})
		}
	}
	for _, entry := range t.entries() {
		if publish && !entry.Owned {
			problems = append(problems, Problem{"only its owner may publish " + entry.Name,
				"GRANT " + entry.Owner + " TO " + t.User + ";  -- or have the owner make a publication, and give --publication"})
		}
	}
	return problems
}

// IsIn reports whether the table is in one of some schemas, and not among the exceptions.
func (t *Candidate) IsIn(schemas, except []string) bool {
	return (slices.Contains(schemas, t.Schema) || slices.Contains(schemas, catalog.AllSchemas)) && !slices.Contains(except, t.Name)
}

func list(entries []*Candidate) string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = "ONLY " + entry.Name
	}
	return strings.Join(names, ", ")
}

// CreatePublication returns the statement that publishes tables which are fit. It lists them one by one,
// since a publication of a schema would also have its next table, with or without a replica identity.
func CreatePublication(name string, tables []*Candidate) string {
	var entries []*Candidate
	for _, t := range tables {
		entries = append(entries, t.entries()...)
	}
	create := "CREATE PUBLICATION " + text.QuoteIdentifier(name)
	if len(entries) > 0 {
		create += " FOR TABLE " + list(entries)
	}
	return create
}

// Impatiently runs a statement that locks tables. It would rather fail, with 55P03, than have others queue behind it.
func (c *Conn) Impatiently(ctx context.Context, sql string) error {
	// The wait outlasts deadlock_timeout, after which an autovacuum gives way.
	return c.Exec(ctx, "SET LOCAL lock_timeout = '2s'; "+sql)
}

// KeepPublication takes out of a subscription's own publication the tables that have lost their replica identity, and
// adds those that are fit, of its schemas and of those that it has had. It returns why the others are left out, and 55P03 if it should be called again.
func (c *Conn) KeepPublication(ctx context.Context, options catalog.SubscriptionOptions, has func(oid uint32) bool) (leftOut []string, failure error) {
	tables, err := c.Survey(ctx, options.Publications[0])
	if err != nil {
		return nil, err
	}
	// One table at a time, so that it never waits for a lock while it holds one.
	alter := func(verb string, t *Candidate) {
		err := c.Impatiently(ctx, "ALTER PUBLICATION "+text.QuoteIdentifier(options.Publications[0])+" "+verb+" TABLE ONLY "+t.Name)
		if !sqlerr.Is(err, sqlerr.UndefinedTable) { // it has just been dropped or renamed
			failure = cmp.Or(failure, err)
		}
	}
	for _, t := range tables {
		followed := t.IsIn(options.Schemas, options.ExceptTables)
		for _, member := range t.Family() {
			followed = followed || member.Published || has(member.OID)
			harmed := slices.ContainsFunc(member.leaves(), func(leaf *Candidate) bool { return !leaf.Identified })
			if member.Published && (harmed || member.Partitioned && !member.Keyed) {
				alter("DROP", member)
			}
		}
		if !followed {
			continue
		}
		problems := t.Forbidden(true)
		if unfit := t.Unfit(true); unfit != nil {
			problems = []Problem{*unfit}
		}
		for _, problem := range problems {
			leftOut = append(leftOut, problem.String())
		}
		for _, entry := range t.entries() {
			if !entry.Published && problems == nil {
				alter("ADD", entry)
			}
		}
	}
	return leftOut, failure
}

// CheckPublications fails unless each exists, and sends every kind of change.
func (c *Conn) CheckPublications(ctx context.Context, names []string) error {
	type publication struct {
		Name                   string
		Exists, Whole, ViaRoot bool
	}
	found, err := query[publication](ctx, c, `
		SELECT name, oid IS NOT NULL AS "exists", pubinsert AND pubupdate AND pubdelete AND pubtruncate AS whole, pubviaroot AS viaroot
		FROM unnest($1::name[]) name LEFT JOIN pg_publication ON pubname = name`, Array(names))
	for _, p := range found {
		switch {
		case !p.Exists:
			return sqlerr.New(sqlerr.UndefinedObject, `publication "%s" does not exist at the source`, p.Name)
		case !p.Whole:
			return sqlerr.New(sqlerr.FeatureNotSupported, `publication "%s" leaves out some kinds of change, so the tables would differ from the source's`, p.Name).
				WithHint("ALTER PUBLICATION %s SET (publish = 'insert, update, delete, truncate');", text.QuoteIdentifier(p.Name))
		case p.ViaRoot != found[0].ViaRoot:
			return sqlerr.Unsupported("following publications that differ in publish_via_partition_root")
		}
	}
	return err
}
