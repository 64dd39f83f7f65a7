package object

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

var errStalled = errors.New("the request timed out without progress")

const (
	// An upload's last bytes wait unseen in the socket's buffer. So its limit is
	// longer by the time that up to socketBytes take at slowestUplink bytes a second.
	socketBytes   = 4 << 20
	slowestUplink = 1 << 20
)

type stallLimitKey struct{}

// withStallLimit sets how long the requests of a context may go without progress.
func withStallLimit(ctx context.Context, limit time.Duration) context.Context {
	return context.WithValue(ctx, stallLimitKey{}, limit)
}

// stallDetector fails a request with errStalled once no byte of it or of its response
// has moved for its stall limit. A transfer that is slow but steady may take any time.
type stallDetector struct{ next s3.HTTPClient }

func (d stallDetector) Do(request *http.Request) (*http.Response, error) {
	limit, limited := request.Context().Value(stallLimitKey{}).(time.Duration)
	if !limited {
		return d.next.Do(request)
	}
	limit += time.Duration(min(max(request.ContentLength, 0), socketBytes)) * time.Second / slowestUplink
	ctx, cancel := context.WithCancelCause(request.Context())
	w := &watchdog{ctx: ctx, limit: limit, timer: time.AfterFunc(limit, func() { cancel(errStalled) })}
	stop := func() {
		w.timer.Stop()
		cancel(nil)
	}
	request = request.WithContext(ctx)
	if request.Body != nil && request.Body != http.NoBody {
		request.Body = watchedBody{request.Body, w}
	}
	response, err := d.next.Do(request)
	err = w.observe(err)
	if err != nil {
		stop()
		return nil, err
	}
	response.Body = afterClose{watchedBody{response.Body, w}, stop}
	return response, nil
}

// watchdog cancels ctx when its timer fires.
type watchdog struct {
	ctx   context.Context
	limit time.Duration
	timer *time.Timer
}

// observe restarts the timer after a step that went well, and says so if a step failed by stalling.
func (w *watchdog) observe(err error) error {
	if err == nil {
		w.timer.Reset(w.limit)
	} else if !errors.Is(err, io.EOF) && errors.Is(context.Cause(w.ctx), errStalled) {
		return errStalled
	}
	return err
}

type watchedBody struct {
	io.ReadCloser
	watchdog *watchdog
}

func (b watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	return n, b.watchdog.observe(err)
}

// afterClose is a body that frees its request's resources when it is closed.
type afterClose struct {
	io.ReadCloser
	free func()
}

func (b afterClose) Close() error {
	defer b.free()
	return b.ReadCloser.Close()
}
