// Package follower is the work of shoal follow. It is a client of both the source and Shoal, and keeps nothing:
// once it has made a subscription, the cluster needs it no longer.
package follower

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/server/follow/mirror"
	"github.com/shoaldb/shoal/server/follow/source"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Options are the command's flags.
type Options struct {
	URL, Name, Publication  string
	Schemas, Tables, Except []string
	Once, DryRun, Verify    bool
	// Out takes the result, and Notes the problems and the progress.
	Out, Notes io.Writer
}

type follower struct {
	Options
	// connection is the source's string, with what this process knows beside it.
	connection string
	database   *source.Database
	conn       *source.Conn
	shoal      *destination
	// all has the source's tables, and chosen those that are to be copied.
	all, chosen []*source.Candidate
}

// Run follows, copies, checks or verifies the source that a connection string leads to.
func Run(ctx context.Context, connection string, options Options) error {
	options.Tables, options.Except = slices.Clone(options.Tables), slices.Clone(options.Except)
	return (&follower{Options: options}).run(ctx, connection)
}

func (f *follower) run(ctx context.Context, connection string) (err error) {
	if f.connection, err = source.Complete(connection); err != nil {
		return err
	}
	if f.database, err = source.Parse(f.connection, "shoal follow"); err != nil {
		return err
	}
	if f.conn, err = f.database.Connect(ctx); err != nil {
		return err
	}
	defer f.conn.Close()
	if f.all, err = f.conn.Survey(ctx, ""); err != nil {
		return err
	}
	f.Name = cmp.Or(f.Name, f.database.Name())
	if f.DryRun {
		return f.check(ctx)
	}
	if f.shoal, err = connectDestination(ctx, f.URL); err != nil {
		return err
	}
	defer f.shoal.close()
	if f.Once {
		return f.copyOnce(ctx)
	}
	sub, err := f.existing()
	switch {
	case err != nil:
		return err
	case f.Verify:
		return f.compareLive(ctx, sub)
	case sub != nil:
		err = f.resume(ctx, sub)
	default:
		err = f.subscribe(ctx)
	}
	if err != nil {
		return err
	}
	return f.await(ctx)
}

// choose finds the tables that the flags ask for, and names those of them that cannot be had.
func (f *follower) choose(ctx context.Context, streamed bool) (err error) {
	if len(f.Schemas)+len(f.Tables) == 0 {
		f.Schemas = []string{catalog.AllSchemas}
	}
	for _, names := range [][]string{f.Tables, f.Except} {
		for i, given := range names {
			if names[i], err = f.conn.Resolve(ctx, given); err != nil {
				return err
			} else if !slices.ContainsFunc(f.all, func(t *source.Candidate) bool { return t.Name == names[i] }) {
				return fmt.Errorf("%s is not a table of the source, or is a partition", given)
			}
		}
	}
	for _, schema := range f.Schemas {
		if !slices.ContainsFunc(f.all, func(t *source.Candidate) bool { return t.IsIn([]string{schema}, nil) }) && schema != catalog.AllSchemas {
			return fmt.Errorf("the source has no table in a schema %s", text.QuoteIdentifier(schema))
		}
	}
	for _, t := range f.all {
		if f.Publication != "" || !t.IsIn(f.Schemas, f.Except) && !slices.Contains(f.Tables, t.Name) {
			continue
		} else if unfit := t.Unfit(streamed); unfit != nil {
			f.say("left out", *unfit)
		} else {
			f.chosen = append(f.chosen, t)
		}
	}
	return nil
}

func (f *follower) say(label string, p source.Problem) {
	fmt.Fprintf(f.Notes, "%s: %s\n", label, p.What)
	if p.Remedy != "" {
		fmt.Fprintf(f.Notes, "    %s\n", p.Remedy)
	}
}

// check prints all that is in the way, and changes nothing.
func (f *follower) check(ctx context.Context) (err error) {
	publish := !f.Once && f.Publication == ""
	var problems, warnings []source.Problem
	if err := f.choose(ctx, !f.Once); err != nil {
		return err
	} else if err := f.conn.CheckPublications(ctx, f.scope().Publications); err != nil {
		return err
	}
	if !f.Once {
		if problems, warnings, err = f.conn.Check(ctx, publish); err != nil {
			return err
		}
	}
	for _, t := range f.chosen {
		problems = append(problems, t.Forbidden(publish)...)
	}
	if len(f.chosen) == 0 && f.Publication == "" {
		problems = append(problems, source.Problem{What: "there is no table to copy"})
	}
	for _, warning := range warnings {
		f.say("warning", warning)
	}
	for _, problem := range problems {
		f.say("problem", problem)
	}
	if len(problems) > 0 {
		return errors.New("the source cannot be followed as it is, and nothing has been changed")
	} else if f.DryRun {
		for _, t := range f.chosen {
			fmt.Fprintln(f.Out, t.Name)
		}
		fmt.Fprintln(f.Out, "the source is ready")
	}
	return nil
}

func (f *follower) scope() source.Scope {
	scope := source.Scope{Schemas: f.Schemas}
	if f.Publication != "" {
		scope.Publications = []string{f.Publication}
	}
	for _, t := range f.chosen {
		scope.Tables = append(scope.Tables, t.OID)
	}
	return scope
}

// define creates a catalog's objects in a transaction, which it leaves open.
func (f *follower) define(now *source.Catalog) (*mirror.Mirror, error) {
	m, err := mirror.Load(nil)
	if err != nil {
		return nil, err
	} else if _, err := f.shoal.Exec("BEGIN"); err != nil {
		return nil, err
	}
	if _, err := m.Follow(f.shoal, now, false); mirror.IsRefusal(err) && sqlerr.From(err).Hint == "" {
		return nil, sqlerr.From(err).WithHint("A table can be left out with --exclude-table.")
	} else if err != nil {
		return nil, err
	}
	return m, m.Constrain(f.shoal)
}

// subscribe changes nothing at the source until it has found that Shoal can have the tables.
func (f *follower) subscribe(ctx context.Context) error {
	if err := f.check(ctx); err != nil {
		return err
	}
	now, err := f.conn.Catalog(ctx, f.scope())
	if err != nil {
		return err
	}
	if _, err := f.define(now); err != nil {
		return err
	} else if _, err := f.shoal.Exec("ROLLBACK"); err != nil {
		return err
	}
	// Other clusters may follow the same source under the same name.
	slot := fmt.Sprintf("shoal_%.40s_%.8s", notInSlotName.ReplaceAllString(strings.ToLower(f.Name), "_"), strings.ToLower(rand.Text()))
	owned := f.Publication == ""
	if owned {
		if err := f.conn.Impatiently(ctx, source.CreatePublication(slot, f.chosen)); err != nil {
			return err
		}
	}
	_, err = f.shoal.Exec(fmt.Sprintf("CREATE SUBSCRIPTION %s CONNECTION %s PUBLICATION %s WITH (slot_name = %s, own_publication = %t, schemas = %s, except_tables = %s)",
		text.QuoteIdentifier(f.Name), text.QuoteLiteral(f.connection), text.QuoteIdentifier(cmp.Or(f.Publication, slot)), text.QuoteLiteral(slot),
		owned, text.QuoteLiteral(source.Array(f.Schemas)), text.QuoteLiteral(source.Array(f.Except))))
	if err != nil && owned {
		return errors.Join(err, f.conn.Exec(context.WithoutCancel(ctx), source.DropPublication(slot)))
	}
	return err
}

var notInSlotName = regexp.MustCompile(`[^a-z0-9_]`)
