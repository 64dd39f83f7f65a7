package transport

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"net/netip"
	"reflect"
	"slices"
	"testing"
	"time"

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

type sample struct {
	Text    string
	Bytes   []byte
	Zero    float64
	When    time.Time
	Address netip.AddrPort
	Shares  map[int][]*int32
}

var (
	echo    = Method[*sample, sample]{Name: "test.Echo"}
	spell   = Stream[string, int]{Name: "test.Spell"}
	keep    = Task[string, string]{Name: "test.Keep"}
	unknown = Method[None, None]{Name: "test.Unknown"}
)

// spellOut streams the spellings of a word's bytes, and obeys "!" (fail) and "." (wait).
func spellOut(ctx context.Context, word string, send Sender) (letters int, err error) {
	for i := 0; i < len(word) && err == nil; i++ {
		switch word[i] {
		case '!':
			err = errRefused
		case '.':
			<-ctx.Done()
		default:
			err = send(func(buffer []byte) []byte { return append(buffer, spelling(word[i])...) })
		}
	}
	return len(word), err
}

// pair starts two nodes. Each finish of the task keep is told to finished.
func pair(t *testing.T) (caller, called *Transport, finished chan struct{}) {
	t.Parallel()
	store, err := object.OpenDir(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	finished = make(chan struct{}, 1)
	start := func() *Transport {
		members, err := member.Start(t.Context(), member.Config{Store: store})
		if err != nil {
			t.Fatal(err)
		}
		transport := New(members)
		spell.Handle(transport, spellOut)
		echo.Handle(transport, func(_ context.Context, request *sample) (sample, error) {
			if request.Text == "!" {
				return sample{}, errRefused
			}
			return *request, nil
		})
		keep.Handle(transport, func(_ context.Context, request string) (func() string, error) {
			if request == "!" {
				return nil, errRefused
			}
			return func() string { finished <- struct{}{}; return request }, nil
		})
		transport.Serve()
		t.Cleanup(func() { transport.Close(); _ = members.Close() })
		return transport
	}
	return start(), start(), finished
}

func isRefusal(err error) bool { return err != nil && *sqlerr.From(err) == *errRefused }

func TestStream(t *testing.T) {
	caller, called, _ := pair(t)
	var got []byte
	var rows int
	call := func(word string, then func()) (err error) {
		got = nil
		rows, err = spell.Call(t.Context(), caller, called.members.Self(), word, func(batch Batch) error {
			body, err := io.ReadAll(batch)
			got = append(got, body...)
			then()
			return err
		})
		return err
	}
	if err := call("cod", func() {}); err != nil || string(got) != "cod" || rows != 3 {
		t.Errorf("got %q, %v", got, err)
	}
	want := slices.Concat(spelling('3'), spelling('9'), spelling('x'), spelling('1'), spelling('2'))
	if err := call("390x12", func() {}); err != nil || !bytes.Equal(got, want) {
		t.Errorf("long messages gave %d bytes of %d, %v", len(got), len(want), err)
	}
	if err := call("c!d", func() {}); !isRefusal(err) || string(got) != "c" {
		t.Errorf("a failure gave %q, %#v", got, err)
	}
	if err := call("c.", called.Close); !IsLost(err) {
		t.Errorf("a peer that stopped gave %v", err)
	}
}

func TestMethod(t *testing.T) {
	caller, _, _ := pair(t)
	if err := caller.members.Await(t.Context(), 2); err != nil {
		t.Fatal(err)
	}
	full := sample{
		"\xff", []byte{0, 1}, math.Copysign(0, -1), time.Unix(1e9, 1).UTC(),
		netip.MustParseAddrPort("[::1]:5"), map[int][]*int32{-1: {new(int32(7)), nil}, 2: {}, 3: nil},
	}
	for _, want := range []sample{{}, full} {
		responses := echo.CallAll(t.Context(), caller, &want)
		if len(responses) != 2 || responses[0].Node.ID == responses[1].Node.ID {
			t.Fatalf("two nodes gave %v", responses)
		}
		for _, got := range responses {
			if got.Err != nil || !reflect.DeepEqual(got.Reply, want) || math.Signbit(got.Reply.Zero) != math.Signbit(want.Zero) {
				t.Errorf("got %+v, %v, want %+v", got.Reply, got.Err, want)
			}
		}
	}
	for _, got := range echo.CallAll(t.Context(), caller, &sample{Text: "!"}) {
		if !isRefusal(got.Err) {
			t.Errorf("a refusal gave %v", got.Err)
		}
	}
	for _, got := range echo.CallAll(t.Context(), caller, nil) {
		if !sqlerr.Is(got.Err, sqlerr.InternalError) {
			t.Errorf("a panic gave %v", got.Err)
		}
	}
}

func TestPeerOfAnotherVersion(t *testing.T) {
	caller, called, _ := pair(t)
	peer := called.members.Self()
	if _, err := unknown.Call(t.Context(), caller, peer, None{}); !sqlerr.Is(err, sqlerr.FeatureNotSupported) {
		t.Errorf("an unknown method gave %v", err)
	}
	if _, err := Method[string, None](echo).Call(t.Context(), caller, peer, "no sample"); !sqlerr.Is(err, sqlerr.InternalError) {
		t.Errorf("a request of the wrong type gave %v", err)
	}
	type later struct{ Text, Added string }
	if got, err := Method[later, later](echo).Call(t.Context(), caller, peer, later{"a", "b"}); err != nil || got != (later{Text: "a"}) {
		t.Errorf("a new field gave %v, %v", got, err)
	}
}

func TestTask(t *testing.T) {
	caller, called, finished := pair(t)
	lost := make(chan error, 1)
	start := func(ctx context.Context, request string) (func() (string, error), error) {
		return keep.Start(ctx, caller, called.members.Self(), request, func(err error) { lost <- err })
	}
	if _, err := start(t.Context(), "!"); !isRefusal(err) {
		t.Errorf("a refusal gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var finishes []func() (string, error)
	for _, ctx := range []context.Context{t.Context(), ctx, t.Context()} {
		finish, err := start(ctx, "report")
		if err != nil {
			t.Fatal(err)
		}
		finishes = append(finishes, finish)
	}
	if report, err := finishes[0](); err != nil || report != "report" {
		t.Errorf("finishing gave %q, %v", report, err)
	}
	<-finished

	cancel()
	<-finished
	if _, err := finishes[1](); !errors.Is(err, context.Canceled) {
		t.Errorf("canceling gave %v", err)
	}

	called.Close()
	<-finished
	if _, err := finishes[2](); !IsLost(err) || !IsLost(<-lost) {
		t.Errorf("losing the peer gave %v", err)
	}
}
