package follower

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pglogrepl"

	"github.com/shoaldb/shoal/server/follow/source"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// subscription is what the command needs of a row of pg_subscription.
type subscription struct {
	enabled      bool
	publications []string
}

// existing returns nil if no subscription has the name.
func (f *follower) existing() (*subscription, error) {
	rows, err := f.shoal.rows(`SELECT subconninfo, subenabled, unnest(subpublications) FROM pg_subscription
		WHERE subname = $1 AND subdbid = (SELECT oid FROM pg_database WHERE datname = current_database())`, f.Name)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	if database, err := source.Parse(rows[0][0], ""); err != nil {
		return nil, errors.New("only a superuser can work with a subscription")
	} else if database.Name() != f.database.Name() || database.Address() != f.database.Address() {
		return nil, fmt.Errorf("subscription %s follows another source (%s): give another --name, or ALTER its CONNECTION", f.Name, rows[0][0])
	}
	sub := &subscription{enabled: rows[0][1] == "t"}
	for _, row := range rows {
		sub.publications = append(sub.publications, row[2])
	}
	return sub, nil
}

// resume has a subscription that is failing or disabled try again at once, with the password as it is now.
func (f *follower) resume(ctx context.Context, sub *subscription) error {
	if len(f.Schemas)+len(f.Tables)+len(f.Except) > 0 || f.Publication != "" {
		if err := f.checkSameTables(ctx, sub); err != nil {
			return err
		}
	}
	s, err := f.status()
	if err != nil || s.state != catalog.Failed && sub.enabled {
		return err
	} else if err := f.alter("CONNECTION " + text.QuoteLiteral(f.connection)); err != nil {
		return err
	}
	return f.alter("ENABLE")
}

// checkSameTables keeps flags from seeming to have changed a subscription.
func (f *follower) checkSameTables(ctx context.Context, sub *subscription) error {
	if err := f.choose(ctx, true); err != nil {
		return err
	}
	published, err := f.conn.Survey(ctx, sub.publications[0])
	differs := f.Publication != "" && !slices.Contains(sub.publications, f.Publication)
	for _, t := range published {
		has := slices.ContainsFunc(t.Family(), func(member *source.Candidate) bool { return member.Published })
		differs = differs || f.Publication == "" && has != slices.ContainsFunc(f.chosen, func(c *source.Candidate) bool { return c.OID == t.OID })
	}
	if differs {
		return fmt.Errorf("subscription %s exists, and has other tables than the flags ask for: give another --name, or drop it first", f.Name)
	}
	return err
}

func (f *follower) alter(action string) error {
	_, err := f.shoal.Exec("ALTER SUBSCRIPTION " + text.QuoteIdentifier(f.Name) + " " + action)
	return err
}

// status is what the command needs of a row of system.subscriptions.
type status struct {
	state   catalog.SubscriptionState
	applied catalog.LSN
	failure string
}

const ownSubscription = " FROM system.subscriptions WHERE name = $1 AND database = current_database()"

func (f *follower) status() (status, error) {
	rows, err := f.shoal.rows("SELECT state, coalesce(applied_lsn, '0/0'), error_message"+ownSubscription, f.Name)
	if err != nil {
		return status{}, err
	} else if len(rows) == 0 {
		return status{}, fmt.Errorf("subscription %s has been dropped", f.Name)
	}
	applied, err := pglogrepl.ParseLSN(rows[0][1])
	return status{catalog.SubscriptionState(rows[0][0]), catalog.LSN(applied), rows[0][2]}, err
}

// awaitPosition returns how far the subscription has come, once that is no less than a position. It calls copying, unless nil, meanwhile.
func (f *follower) awaitPosition(ctx context.Context, position catalog.LSN, copying func() error) (catalog.LSN, error) {
	for {
		s, err := f.status()
		switch {
		case err != nil:
			return 0, err
		case s.state == catalog.Failed:
			return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "%s", s.failure).
				WithHint("The subscription keeps trying, and the source keeps WAL for it. To stop that: DROP SUBSCRIPTION %s;", text.QuoteIdentifier(f.Name))
		case s.state == catalog.Disabled:
			return 0, fmt.Errorf("subscription %s has been disabled", f.Name)
		case s.state == catalog.Streaming && s.applied >= position:
			return s.applied, nil
		case s.state == catalog.Copying && copying != nil:
			err = copying()
		}
		if err != nil {
			return 0, err
		}
		select {
		case <-ctx.Done():
			return 0, fmt.Errorf("interrupted, but subscription %s goes on in the cluster", f.Name)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// await returns once the copy is whole, and has all that the source had committed by then.
func (f *follower) await(ctx context.Context) error {
	bars := newCopyBars(f.Notes, f.all)
	_, err := f.awaitPosition(ctx, 0, func() error { return f.showCopies(bars) })
	bars.close()
	if err != nil {
		return err
	}
	now, err := f.conn.Version(ctx)
	if err == nil {
		_, err = f.awaitPosition(ctx, now.Position, nil)
	}
	if err != nil {
		return err
	}
	lines, err := f.shoal.rows("SELECT unnest(left_out)"+ownSubscription, f.Name)
	for _, line := range lines {
		if named := len(f.chosen) > 0 && strings.HasPrefix(line[0], "table "); !named { // by choose
			f.say("left out", source.Problem{What: line[0]})
		}
	}
	if err == nil {
		fmt.Fprintf(f.Out, "subscription %s has caught up, and goes on following\n", f.Name)
	}
	return err
}
