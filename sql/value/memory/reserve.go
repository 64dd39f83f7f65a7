package memory

import (
	"context"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// reservePatience is how long a reservation waits while none of those in its way ends.
const reservePatience = 10 * time.Second

// Reserve sets some of the heap aside for work that cannot ask as it goes. If other reservations are
// in the way it waits for them, so whoever has one must not ask for another.
func Reserve(ctx context.Context, bytes int) (release func(), _ error) {
	g := governing.Load()
	if g == nil || bytes == 0 {
		return func() {}, nil
	}
	for size := int64(bytes); ; {
		released := g.nextRelease()
		err := g.admit(size, reserving)
		if err == nil {
			return func() { g.release(size) }, nil
		} else if released == nil {
			released = g.nextRelease()
		}
		if released == nil || size > g.share+g.mostLent(size) {
			return nil, err
		}
		select {
		case <-released:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(reservePatience):
			return nil, err
		}
	}
}

// RunDetached runs work under a reservation, on a goroutine of its own, and returns when that ends or ctx does.
//
// So a statement can be stopped in the midst of a library's one long call. The call then runs on to its end, and keeps
// its reservation until then. Once ctx has ended, the caller must not touch or free anything that work uses.
func RunDetached(ctx context.Context, bytes int, work func() error) error {
	release, err := Reserve(ctx, bytes)
	if err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer release()
		defer sqlerr.Recover(&err)
		err = work()
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
