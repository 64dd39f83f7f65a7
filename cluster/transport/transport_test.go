package transport

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"testing"

	"go.uber.org/goleak"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/object"
)

func TestMain(m *testing.M) {
	// Memberlist cannot be made to wait for its last probe, which ends by its own timeout.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/hashicorp/memberlist.(*Memberlist).probeNode"))
}

var errRefused = sqlerr.New(sqlerr.DivisionByZero, "division by zero").WithHint("Do not.").At(7)

// spelling is a letter itself, or for a digit a message of many frames, or of no bytes.
func spelling(c byte) []byte {
	if c >= '0' && c <= '9' {
		return bytes.Repeat([]byte{c, 'a', 'b'}, 100_000*int(c-'0'))
	}
	return []byte{c}
}

// speller streams the spellings of a ticket's bytes, and obeys "!" (fail) and "." (wait).
type speller struct{ released chan struct{} }

func (s speller) Hold(_ context.Context, request []byte) (func() []byte, error) {
	if string(request) == "!" {
		return nil, errRefused
	}
	return func() []byte { s.released <- struct{}{}; return request }, nil
}

func (speller) Stream(ctx context.Context, ticket []byte, send Sender) (rows int64, err error) {
	for i := 0; i < len(ticket) && err == nil; i++ {
		switch ticket[i] {
		case '!':
			err = errRefused
		case '.':
			<-ctx.Done()
		default:
			err = send(func(buffer []byte) []byte { return append(buffer, spelling(ticket[i])...) })
		}
	}
	return int64(len(ticket)), err
}

func (speller) Answer(_ context.Context, kind string, request []byte) ([]byte, error) {
	return append([]byte(kind), request[0]), nil
}

func pair(t *testing.T) (caller, called *Transport, handler speller) {
	t.Parallel()
	store, err := object.OpenDir(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	handler = speller{make(chan struct{}, 1)}
	start := func() *Transport {
		members, err := member.Start(t.Context(), member.Config{Store: store})
		if err != nil {
			t.Fatal(err)
		}
		transport := New(members)
		transport.Serve(handler)
		t.Cleanup(func() { transport.Close(); _ = members.Close() })
		return transport
	}
	return start(), start(), handler
}

func isRefusal(err error) bool { return err != nil && *sqlerr.From(err) == *errRefused }

func TestStream(t *testing.T) {
	caller, called, _ := pair(t)
	var got []byte
	var rows int64
	spell := func(ticket string, then func()) (err error) {
		got = nil
		rows, err = caller.Stream(t.Context(), called.members.Self(), []byte(ticket), func(message Message) error {
			body, err := io.ReadAll(message)
			got = append(got, body...)
			then()
			return err
		})
		return err
	}
	if err := spell("cod", func() {}); err != nil || string(got) != "cod" || rows != 3 {
		t.Errorf("got %q, %v", got, err)
	}
	want := slices.Concat(spelling('3'), spelling('9'), spelling('x'), spelling('1'), spelling('2'))
	if err := spell("390x12", func() {}); err != nil || !bytes.Equal(got, want) {
		t.Errorf("long messages gave %d bytes of %d, %v", len(got), len(want), err)
	}
	if err := spell("c!d", func() {}); !isRefusal(err) || string(got) != "c" {
		t.Errorf("a failure gave %q, %#v", got, err)
	}
	if err := spell("c.", called.Close); !IsLost(err) {
		t.Errorf("a peer that stopped gave %v", err)
	}
}

func TestAsk(t *testing.T) {
	caller, called, _ := pair(t)
	if _, err := caller.Ask(t.Context(), called.members.Self(), "panic", nil); !sqlerr.Is(err, sqlerr.InternalError) {
		t.Errorf("a panic gave %v", err)
	}
	if got, err := caller.Ask(t.Context(), called.members.Self(), "co", []byte("d")); err != nil || string(got) != "cod" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestHold(t *testing.T) {
	caller, called, handler := pair(t)
	lost := make(chan error, 1)
	hold := func(ctx context.Context, request string) (func() ([]byte, error), error) {
		return caller.Hold(ctx, called.members.Self(), []byte(request), func(err error) { lost <- err })
	}
	if _, err := hold(t.Context(), "!"); !isRefusal(err) {
		t.Errorf("a refusal gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var releases []func() ([]byte, error)
	for _, ctx := range []context.Context{t.Context(), ctx, t.Context()} {
		release, err := hold(ctx, "report")
		if err != nil {
			t.Fatal(err)
		}
		releases = append(releases, release)
	}
	if report, err := releases[0](); err != nil || !slices.Equal(report, []byte("report")) {
		t.Errorf("releasing gave %q, %v", report, err)
	}
	<-handler.released

	cancel()
	<-handler.released
	if _, err := releases[1](); !errors.Is(err, context.Canceled) {
		t.Errorf("canceling gave %v", err)
	}

	called.Close()
	<-handler.released
	if _, err := releases[2](); !IsLost(err) || !IsLost(<-lost) {
		t.Errorf("losing the peer gave %v", err)
	}
}
