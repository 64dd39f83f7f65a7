package object

import (
	"bytes"
	"context"
	"crypto/rand"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"golang.org/x/sync/errgroup"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

const (
	parallelParts = 2
	abortTimeout  = 10 * time.Second
	// completionStallLimit is long, since S3 may take minutes to join parts, and sends only a space now and then.
	completionStallLimit = time.Minute
	// tokenKey names the metadata by which an upload knows its own object.
	tokenKey = "shoal-upload"
)

// partSizes is how an upload is cut into parts, of which S3 takes at most 10,000. The length of an upload is not
// known in advance and parts are held in memory, so they start small, and grow only in an upload that proves huge.
type partSizes struct {
	// The first steady parts have first bytes. S3 takes none below 5 MiB, and some S3-compatible stores want them equal.
	first, steady int
	// After those, the size doubles every doubleEvery parts, until there are most.
	doubleEvery, most int
}

// defaultPartSizes end at 256 MiB, and add up to 523 GiB.
var defaultPartSizes = partSizes{first: 8 << 20, steady: 5000, doubleEvery: 1000, most: 10_000}

// of returns the size of a part, counted from 0.
func (s partSizes) of(part int) int {
	if part < s.steady {
		return s.first
	}
	return s.first << (1 + (part-s.steady)/s.doubleEvery)
}

func (s partSizes) total() (bytes int64) {
	for part := range s.most {
		bytes += int64(s.of(part))
	}
	return bytes
}

// upload is an object on its way to a bucket. One that is no longer than a part goes in one request.
type upload struct {
	bucket *Bucket
	name   string
	token  string
	ctx    context.Context
	cancel context.CancelCauseFunc

	pending []byte
	// id is nil until the first part is sent, and again once the upload has ended.
	id      *string
	parts   []*types.CompletedPart
	sending errgroup.Group
}

// Create is Store's.
func (b *Bucket) Create(ctx context.Context, name string) (Writer, error) {
	u := &upload{bucket: b, name: name, token: rand.Text()}
	u.ctx, u.cancel = context.WithCancelCause(ctx)
	u.sending.SetLimit(parallelParts)
	return u, nil
}

func (u *upload) Write(data []byte) (int, error) {
	sizes := u.bucket.client.parts
	for rest := data; len(rest) > 0; {
		if len(u.pending) == sizes.of(len(u.parts)) {
			if len(u.parts)+1 == sizes.most {
				err := sqlerr.New(sqlerr.ProgramLimitExceeded, `"%s" would exceed the limit of %d GiB for a file on S3`, u.name, sizes.total()>>30)
				u.cancel(err) // or Commit would store a truncated file
				return len(data) - len(rest), err
			}
			if err := u.sendPart(); err != nil {
				return len(data) - len(rest), fail("write", u.name, err)
			}
			u.pending = make([]byte, 0, sizes.of(len(u.parts)))
		}
		n := min(len(rest), sizes.of(len(u.parts))-len(u.pending))
		u.pending, rest = append(u.pending, rest[:n]...), rest[n:]
	}
	return len(data), nil
}

// sendPart starts sending what is pending. It returns the failure of any earlier part.
func (u *upload) sendPart() error {
	b := u.bucket
	if u.id == nil {
		err := b.retry(u.ctx, func(ctx context.Context, route func(*s3.Options)) error {
			out, err := b.client.api.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{
				Bucket: b.name, Key: b.key(u.name), Metadata: map[string]string{tokenKey: u.token},
			}, route)
			if err == nil {
				u.id = out.UploadId
			}
			return err
		})
		if err != nil {
			u.cancel(err) // or Commit would put the first part as the whole
			return err
		}
	}
	data, part := u.pending, &types.CompletedPart{PartNumber: aws.Int32(int32(len(u.parts) + 1))}
	u.parts = append(u.parts, part)
	u.sending.Go(func() error {
		err := b.retry(u.ctx, func(ctx context.Context, route func(*s3.Options)) error {
			out, err := b.client.api.UploadPart(ctx, &s3.UploadPartInput{
				Bucket: b.name, Key: b.key(u.name), UploadId: u.id, PartNumber: part.PartNumber, Body: bytes.NewReader(data),
			}, route)
			if err == nil {
				part.ETag = out.ETag
			}
			return err
		})
		if err != nil {
			u.cancel(err)
		}
		return err
	})
	return context.Cause(u.ctx)
}

func (u *upload) Commit() error {
	defer u.Abort()
	if u.id == nil {
		return u.bucket.Put(u.ctx, u.name, u.pending)
	}
	err := u.sendPart()
	if err == nil {
		err = u.sending.Wait()
	}
	if err == nil {
		err = u.bucket.retry(u.ctx, u.complete)
	}
	if err == nil {
		u.id = nil
	}
	return fail("write", u.name, err)
}

func (u *upload) complete(ctx context.Context, route func(*s3.Options)) error {
	b, all := u.bucket, &types.CompletedMultipartUpload{}
	for _, part := range u.parts {
		all.Parts = append(all.Parts, *part)
	}
	input := &s3.CompleteMultipartUploadInput{Bucket: b.name, Key: b.key(u.name), UploadId: u.id, MultipartUpload: all}
	_, err := b.client.api.CompleteMultipartUpload(withStallLimit(ctx, completionStallLimit), input, route)
	if codeOf(err) != "NoSuchUpload" {
		return err
	}
	// Either an earlier attempt completed it and lost its reply, or it was aborted, and any object of the name is another's.
	switch found, unread := b.client.api.HeadObject(ctx, &s3.HeadObjectInput{Bucket: b.name, Key: b.key(u.name)}, route); {
	case unread == nil && found.Metadata[tokenKey] == u.token:
		return nil
	case unread != nil && isTransient(unread):
		return unread
	}
	return err
}

func (u *upload) Abort() {
	u.cancel(nil)
	_ = u.sending.Wait()
	if b := u.bucket; u.id != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(u.ctx), abortTimeout)
		defer cancel()
		_ = b.retry(ctx, func(ctx context.Context, route func(*s3.Options)) error {
			_, err := b.client.api.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: b.name, Key: b.key(u.name), UploadId: u.id}, route)
			return err
		})
	}
	u.id, u.pending = nil, nil
}
