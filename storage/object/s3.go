package object

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"
)

const (
	// A longer read than rangeBytes is split into ranges, since one connection is slow.
	rangeBytes     = 4 << 20
	parallelRanges = 8
)

// Bucket is a store in S3, or in something that behaves as it does.
type Bucket struct {
	client *Client
	name   *string
	prefix string
}

func (b *Bucket) key(name string) *string { return aws.String(b.prefix + name) }

// fetch passes an object's body, or a range of it, to read, with its length. An empty etag takes any version.
func (b *Bucket) fetch(ctx context.Context, name, etag string, span *string, read func(body io.Reader, size int64) error) error {
	input := &s3.GetObjectInput{Bucket: b.name, Key: b.key(name), Range: span}
	if etag != "" {
		input.IfMatch = aws.String(`"` + etag + `"`)
	}
	err := b.retry(ctx, func(ctx context.Context, route func(*s3.Options)) error {
		out, err := b.client.api.GetObject(ctx, input, route)
		if err != nil {
			return err
		}
		defer out.Body.Close()
		// Some S3-compatible stores ignore the condition.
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
	if cause == nil || errors.Is(cause, errStalled) {
		return cause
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

func (b *Bucket) put(ctx context.Context, route func(*s3.Options), name string, data []byte, ifNoneMatch *string) error {
	_, err := b.client.api.PutObject(ctx, &s3.PutObjectInput{Bucket: b.name, Key: b.key(name), Body: bytes.NewReader(data), IfNoneMatch: ifNoneMatch}, route)
	return err
}

// Put is Store's.
func (b *Bucket) Put(ctx context.Context, name string, data []byte) error {
	return fail("write", name, b.retry(ctx, func(ctx context.Context, route func(*s3.Options)) error { return b.put(ctx, route, name, data, nil) }))
}

// PutIfAbsent can give ErrExists for its own earlier attempt, if the reply to that was lost.
// It gives ErrNotWritten only if S3 refused every attempt: one that stalled may yet be carried out.
func (b *Bucket) PutIfAbsent(ctx context.Context, name string, data []byte) error {
	allRefused := true
	err := b.retry(ctx, func(ctx context.Context, route func(*s3.Options)) error {
		err := b.put(ctx, route, name, data, aws.String("*"))
		allRefused = allRefused && (statusOf(err)/100 == 4 || statusOf(err) == http.StatusMovedPermanently)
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

// Stat describes one object. Unlike List, it needs no permission beyond reading it.
func (b *Bucket) Stat(ctx context.Context, name string) (info Info, err error) {
	err = b.retry(ctx, func(ctx context.Context, route func(*s3.Options)) error {
		out, err := b.client.api.HeadObject(ctx, &s3.HeadObjectInput{Bucket: b.name, Key: b.key(name)}, route)
		if err == nil {
			info = Info{name, aws.ToInt64(out.ContentLength), aws.ToTime(out.LastModified), unquoted(out.ETag)}
		}
		return err
	})
	if statusOf(err) == http.StatusNotFound {
		err = ErrNotFound
	}
	return info, fail("read", name, err)
}

// List is Store's. In a bucket, the folder may be any prefix of a name.
func (b *Bucket) List(ctx context.Context, folder, after string) (found []Info, err error) {
	input := &s3.ListObjectsV2Input{Bucket: b.name, Prefix: b.key(folder)}
	if after != "" {
		input.StartAfter = b.key(after)
	}
	for pages := s3.NewListObjectsV2Paginator(b.client.api, input); pages.HasMorePages(); {
		var page *s3.ListObjectsV2Output
		err := b.retry(ctx, func(ctx context.Context, route func(*s3.Options)) (err error) {
			page, err = pages.NextPage(ctx, route)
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
	return fail("delete", name, b.retry(ctx, func(ctx context.Context, route func(*s3.Options)) error {
		_, err := b.client.api.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: b.name, Key: b.key(name)}, route)
		return err
	}))
}
