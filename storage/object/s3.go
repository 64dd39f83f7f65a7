package object

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	"golang.org/x/sync/errgroup"
)

const (
	// A request is tried so often, with pauses that double from firstPause: 5 s of them in all.
	requestAttempts = 9
	firstPause      = 20 * time.Millisecond
	// attemptTimeout ends an attempt on a connection that has gone quiet.
	attemptTimeout = time.Minute
	// A longer read than rangeBytes is split into ranges, since one connection is slow.
	rangeBytes      = 4 << 20
	parallelRanges  = 8
	idleConnections = 128
)

// Bucket is a store in S3, or in something that behaves as it does.
type Bucket struct {
	client *s3.Client
	name   *string
	prefix string
}

// OpenBucket returns the store at bucket/prefix. An empty endpoint is Amazon's.
func OpenBucket(ctx context.Context, path, endpoint string) (*Bucket, error) {
	name, prefix, _ := strings.Cut(path, "/")
	if name == "" {
		return nil, errors.New("could not open the store: s3:// must be followed by a bucket")
	}
	if prefix = strings.Trim(prefix, "/"); prefix != "" {
		prefix += "/"
	}
	transport := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConns, t.MaxIdleConnsPerHost = idleConnections, idleConnections
	})
	settings, err := config.LoadDefaultConfig(ctx, config.WithHTTPClient(transport), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, fmt.Errorf("could not open the store: %w", err)
	}
	client := s3.NewFromConfig(settings, func(o *s3.Options) {
		o.Region = cmp.Or(o.Region, "us-east-1")
		// Retrying is done here, where it also covers reading a body, and where a conditional put can count its attempts.
		o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0
		// Everything stored has a checksum of its own, and not every imitation knows S3's.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		if endpoint != "" {
			o.BaseEndpoint, o.UsePathStyle = &endpoint, true
		}
	})
	return &Bucket{client, &name, prefix}, nil
}

func (b *Bucket) key(name string) *string { return aws.String(b.prefix + name) }

func statusOf(err error) int {
	if response, ok := errors.AsType[*awshttp.ResponseError](err); ok && response.Response != nil && response.Response.Response != nil {
		return response.HTTPStatusCode()
	}
	return 0
}

func codeOf(err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return refusal.ErrorCode()
	}
	return ""
}

// errBroken marks a response whose body ended early.
var errBroken = errors.New("the connection broke")

var standardRetries = retry.NewStandard(func(o *retry.StandardOptions) { o.RateLimiter = ratelimit.None })

func transient(err error) bool {
	// 409 is S3's answer to conditional puts that overlap. It says nothing of who won.
	status := statusOf(err)
	_, garbled := errors.AsType[*smithy.DeserializationError](err)
	return status == http.StatusConflict || status == http.StatusTooManyRequests || garbled && status == http.StatusOK ||
		errors.Is(err, errBroken) || errors.Is(err, context.DeadlineExceeded) || standardRetries.IsErrorRetryable(err)
}

// persist repeats a request for as long as its failures may pass.
func persist(ctx context.Context, request func(ctx context.Context) error) error {
	for attempt := 0; ; attempt++ {
		attemptCtx, cancel := context.WithTimeout(ctx, attemptTimeout)
		err := request(attemptCtx)
		cancel()
		if err == nil || ctx.Err() == nil && (attempt == requestAttempts-1 || !transient(err)) {
			return err
		}
		select {
		case <-time.After(firstPause << attempt):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// fetch has read take an object's body, or a range of it, whose length it is told. An empty etag takes any version.
func (b *Bucket) fetch(ctx context.Context, name, etag string, span *string, read func(body io.Reader, size int64) error) error {
	input := &s3.GetObjectInput{Bucket: b.name, Key: b.key(name), Range: span}
	if etag != "" {
		input.IfMatch = aws.String(`"` + etag + `"`)
	}
	err := persist(ctx, func(ctx context.Context) error {
		out, err := b.client.GetObject(ctx, input)
		if err != nil {
			return err
		}
		defer out.Body.Close()
		// Some imitations ignore the condition.
		if got := unquoted(out.ETag); etag != "" && got != "" && got != etag {
			return ErrReplaced
		}
		if span != nil && out.ContentRange == nil {
			return errors.New("the store ignored a range")
		}
		return read(out.Body, aws.ToInt64(out.ContentLength))
	})
	// A bucket that is missing gives 404 too, and must not pass for the end of the log.
	if codeOf(err) == "NoSuchKey" {
		err = ErrNotFound
	} else if statusOf(err) == http.StatusPreconditionFailed {
		err = ErrReplaced
	} else if statusOf(err) == http.StatusRequestedRangeNotSatisfiable {
		err = io.ErrUnexpectedEOF
	}
	return fail("read", name, err)
}

func unquoted(etag *string) string { return strings.Trim(aws.ToString(etag), `"`) }

// broken keeps only the text of its cause, so that a cut connection is not taken for a short object.
func broken(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: %s", errBroken, cause.Error())
}

// Get is Store's.
func (b *Bucket) Get(ctx context.Context, name string) ([]byte, error) {
	var data bytes.Buffer
	err := b.fetch(ctx, name, "", nil, func(body io.Reader, size int64) error {
		data.Reset()
		data.Grow(int(max(size, 0)) + bytes.MinRead)
		_, err := data.ReadFrom(body)
		return broken(err)
	})
	if err != nil {
		return nil, err
	}
	return data.Bytes(), nil
}

// ReadAt is Store's.
func (b *Bucket) ReadAt(ctx context.Context, name string, dst []byte, offset int64) error {
	return b.ReadVersion(ctx, name, "", dst, offset)
}

// ReadVersion is ReadAt for an object that others may replace. It gives ErrReplaced unless the object still has the ETag that List gave.
func (b *Bucket) ReadVersion(ctx context.Context, name, etag string, dst []byte, offset int64) error {
	ranges, ctx := errgroup.WithContext(ctx)
	ranges.SetLimit(parallelRanges)
	for from := 0; from < len(dst); from += rangeBytes {
		part, start := dst[from:min(from+rangeBytes, len(dst))], offset+int64(from)
		span := fmt.Sprintf("bytes=%d-%d", start, start+int64(len(part))-1)
		ranges.Go(func() error {
			return b.fetch(ctx, name, etag, &span, func(body io.Reader, size int64) error {
				if size > 0 && size < int64(len(part)) {
					return io.ErrUnexpectedEOF
				}
				_, err := io.ReadFull(body, part)
				return broken(err)
			})
		})
	}
	return ranges.Wait()
}

func (b *Bucket) put(ctx context.Context, name string, data []byte, ifNoneMatch *string) error {
	_, err := b.client.PutObject(ctx, &s3.PutObjectInput{Bucket: b.name, Key: b.key(name), Body: bytes.NewReader(data), IfNoneMatch: ifNoneMatch})
	return err
}

// Put is Store's.
func (b *Bucket) Put(ctx context.Context, name string, data []byte) error {
	return fail("write", name, persist(ctx, func(ctx context.Context) error { return b.put(ctx, name, data, nil) }))
}

// PutIfAbsent can give ErrExists for its own earlier attempt, if the reply to that was lost.
func (b *Bucket) PutIfAbsent(ctx context.Context, name string, data []byte) error {
	allRefused := true
	err := persist(ctx, func(ctx context.Context) error {
		err := b.put(ctx, name, data, aws.String("*"))
		allRefused = allRefused && statusOf(err)/100 == 4
		return err
	})
	switch {
	case statusOf(err) == http.StatusPreconditionFailed:
		return fail("write", name, ErrExists)
	case allRefused:
		return notWritten(name, err)
	default:
		return fail("write", name, err)
	}
}

// List is Store's.
func (b *Bucket) List(ctx context.Context, folder, after string) (found []Info, err error) {
	input := &s3.ListObjectsV2Input{Bucket: b.name, Prefix: b.key(folder)}
	if after != "" {
		input.StartAfter = b.key(after)
	}
	for pages := s3.NewListObjectsV2Paginator(b.client, input); pages.HasMorePages(); {
		var page *s3.ListObjectsV2Output
		err := persist(ctx, func(ctx context.Context) (err error) {
			page, err = pages.NextPage(ctx)
			return err
		})
		if err != nil {
			return nil, fail("list", folder, err)
		}
		for _, o := range page.Contents {
			// Consoles show folders by making objects whose names end in a slash.
			if name := strings.TrimPrefix(aws.ToString(o.Key), b.prefix); name > after && !strings.HasSuffix(name, "/") {
				found = append(found, Info{name, aws.ToInt64(o.Size), aws.ToTime(o.LastModified), unquoted(o.ETag)})
			}
		}
	}
	return sortByName(found), nil
}

// Changed is Store's. A bucket has no folders to keep such times for.
func (*Bucket) Changed(string) (time.Time, bool) { return time.Time{}, false }

// Delete is Store's.
func (b *Bucket) Delete(ctx context.Context, name string) error {
	return fail("delete", name, persist(ctx, func(ctx context.Context) error {
		_, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: b.name, Key: b.key(name)})
		return err
	}))
}
