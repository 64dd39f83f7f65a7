package follow

import (
	"cmp"
	"context"
	"time"

	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/server/follow/mirror"
	"github.com/shoaldb/shoal/server/follow/source"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// applier is one attempt at following, from connecting until something fails. It starts from what is stored, and keeps nothing else.
type applier struct {
	*worker
	ctx      context.Context
	database *source.Database
	conn     *source.Conn
	target   target
	// sub is the subscription as it was last committed, and mirror has its objects as the open transaction does.
	sub    *catalog.Subscription
	mirror *mirror.Mirror

	// fingerprint is that of the catalog which the mirror has. The source was last asked for it at checkedAt, which takes about checkCost.
	fingerprint string
	checkedAt   time.Time
	checkCost   time.Duration
	// surveyed is the fingerprint for which the publication was last kept up. The mirror may have been given a later catalog.
	surveyed string
	// hold is a position before which nothing may be committed, since the transaction has a table or a definition as it is there.
	hold catalog.LSN
	// dirty is set while there is anything to commit but a position.
	dirty bool
	// succeeded is set once it has been up to date or has committed changes, and copied once it has begun a copy.
	succeeded, copied bool

	// pending has the changes that have not been written, by table. It takes about pendingBytes.
	pending      map[uint32]*buffer
	pendingBytes int64
}

// target is an engine.Applier as a mirror.Target.
type target struct {
	*engine.Applier
	sub catalog.ID
}

func (t target) Exec(sql string) (int64, error)              { return t.Run(sql) }
func (t target) Adopt(name catalog.Name) (catalog.ID, error) { return t.Applier.Adopt(name, t.sub) }

func (w *worker) connect(ctx context.Context, sub *catalog.Subscription) (target, error) {
	var options []engine.Option
	for _, setting := range source.Settings {
		options = append(options, engine.Option{Name: setting[0], Value: setting[1]})
	}
	applier, err := w.engine.ConnectApplier(ctx, sub, options)
	return target{applier, sub.ID}, err
}

var errSuperseded = sqlerr.New(sqlerr.SerializationFailure, "the subscription has been altered or dropped")

// run returns only with an error.
func (a *applier) run(ctx context.Context) (err error) {
	defer sqlerr.Recover(&err)
	head, err := a.engine.Transactions.Latest(ctx)
	if err != nil {
		return err
	}
	a.sub, a.pending = head.Subscription(a.id), map[uint32]*buffer{}
	if a.sub == nil || a.sub.Options.Version != a.options.Version {
		return errSuperseded
	}
	if a.options.PauseAt <= a.sub.Progress.Applied && !sleep(ctx, time.Until(a.options.PauseUntil)) {
		return ctx.Err()
	}
	if a.mirror, err = mirror.Load(a.sub.Objects); err != nil {
		return err
	}
	if a.target, err = a.connect(ctx, a.sub); err != nil {
		return err
	}
	defer a.target.Close()
	a.ctx = a.target.Context()
	if a.database, err = a.locate(a.ctx); err != nil {
		return err
	}
	if a.conn, err = a.database.Connect(a.ctx); err != nil {
		return err
	}
	defer a.conn.Close()
	a.report(func(s *catalog.SubscriptionStatus) { s.PID = a.target.PID() })
	for _, step := range []func() error{a.openSlot, a.firstCopy, a.reconcile} {
		if err := step(); err != nil {
			return err
		}
	}
	return a.follow()
}

// commit commits the open transaction with some progress.
func (a *applier) commit(t target, progress catalog.Progress) error {
	objects, err := a.mirror.TakeChanges(a.sub.Objects)
	if err != nil {
		return err
	}
	next, err := t.Commit(a.sub, progress, objects)
	if err != nil {
		return err
	}
	a.sub = next
	if len(objects) > 0 {
		leftOut := a.mirror.LeftOut()
		a.report(func(s *catalog.SubscriptionStatus) { s.LeftOut = leftOut })
	}
	return nil
}

// openSlot makes sure that the slot has every change from the stored position on, or else has every table copied again.
// A position is stored before it is confirmed, so a slot that is ahead of it has been read by somebody else.
func (a *applier) openSlot() error {
	name, progress := a.options.Slot, a.sub.Progress
	identity, err := a.conn.Identify(a.ctx)
	if err != nil {
		return err
	} else if progress.Source != "" && progress.Source != identity.Source {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the connection leads to another database than the one that has been followed").
			WithHint("Correct the connection string, or drop the subscription and follow that one.")
	} else if err := a.conn.Evict(a.ctx, name); err != nil {
		return err
	}
	slot, err := a.conn.Slot(a.ctx, name)
	usable := slot.Exists && !slot.Lost
	switch {
	case err != nil:
		return err
	case slot.Exists && (!slot.Fits || slot.Confirmed == 0):
		return sqlerr.New(sqlerr.ObjectInUse, `replication slot "%s" exists at the source, and is not one that can be followed`, name)
	case !slot.Exists && !a.options.CreateSlot && progress.Source == "":
		return sqlerr.New(sqlerr.UndefinedObject, `replication slot "%s" does not exist at the source`, name)
	case usable && slot.Confirmed <= progress.Applied && progress.Applied <= identity.Position && progress.Timeline == identity.Timeline:
		return nil
	case progress.Applied != 0:
		a.logger.Warn("the source can no longer send every change, so all tables will be copied again")
	}
	for _, table := range a.mirror.Tables() {
		a.mirror.SetCopied(table, 0)
	}
	progress.Source, progress.Timeline, progress.Applied = identity.Source, identity.Timeline, 0
	if err := a.commit(a.target, progress); err != nil {
		return err
	}
	progress.Applied = slot.Confirmed
	if !usable {
		if progress.Applied, err = a.replaceSlot(); err != nil {
			return err
		}
	}
	return a.commit(a.target, progress)
}

// replaceSlot does not leave the new one behind if the subscription is being dropped meanwhile.
func (a *applier) replaceSlot() (catalog.LSN, error) {
	if err := a.conn.DropSlot(a.ctx, a.options.Slot); err != nil {
		return 0, err
	}
	start, err := a.database.CreateSlot(a.ctx, a.options.Slot)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(a.ctx), callTimeout)
	defer cancel()
	head, failure := a.engine.Transactions.Latest(ctx)
	if failure != nil {
		return 0, failure
	}
	if sub := head.Subscription(a.id); sub == nil || !sub.Options.Enabled {
		return 0, cmp.Or[error](a.conn.DropSlot(ctx, a.options.Slot), errSuperseded)
	}
	return start, err
}

func (a *applier) scope() source.Scope {
	return source.Scope{Publications: a.options.Publications, Schemas: a.options.Schemas, Known: a.mirror.Partitioned()}
}

// check keeps the publication up with the source's catalog, and returns the version of the catalog after that.
func (a *applier) check() (source.Version, error) {
	start := time.Now()
	version, err := a.conn.Version(a.ctx)
	a.checkedAt, a.checkCost = time.Now(), min(time.Since(start), 2*a.checkCost+time.Millisecond) // one slow answer says little
	if err != nil || version.Fingerprint == a.surveyed {
		return version, err
	} else if err := a.keepPublication(a.ctx, a.conn, version); err != nil {
		return version, err
	}
	a.surveyed = version.Fingerprint
	return a.conn.Version(a.ctx)
}

// reconcile brings the definitions up to the source's present ones, and copies the tables that need it.
func (a *applier) reconcile() error {
	version, err := a.check()
	if err != nil {
		return err
	}
	if version.Fingerprint != a.fingerprint {
		now, err := a.conn.Catalog(a.ctx, a.scope())
		if err != nil {
			return err
		} else if err := a.adopt(now); err != nil {
			return err
		}
	}
	return a.copyAgain()
}

func (a *applier) adopt(now *source.Catalog) error {
	changed, err := a.mirror.Follow(a.target, now, a.options.Refreshed > a.sub.Progress.Refreshed)
	if changed {
		a.hold = max(a.hold, now.Position)
	}
	a.fingerprint, a.dirty = now.Fingerprint, true
	return err
}
