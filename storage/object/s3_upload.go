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
)

const (
	// partBytes is the size of every part but the last. S3 takes none below 5 MiB, and some imitations want them equal.
	partBytes     = 8 << 20
	parallelParts = 2
	abortTimeout  = 10 * time.Second
	// tokenKey names the metadata by which an upload knows its own object.
	tokenKey = "shoal-upload"
)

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
	for rest := data; len(rest) > 0; {
		if len(u.pending) == partBytes {
			if err := u.sendPart(); err != nil {
				return len(data) - len(rest), fail("write", u.name, err)
			}
			u.pending = make([]byte, 0, partBytes)
		}
		n := min(len(rest), partBytes-len(u.pending))
		u.pending, rest = append(u.pending, rest[:n]...), rest[n:]
	}
	return len(data), nil
}

// sendPart starts sending what is pending. It returns the failure of any earlier part.
func (u *upload) sendPart() error {
	b := u.bucket
	if u.id == nil {
		err := persist(u.ctx, func(ctx context.Context) error {
			out, err := b.client.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{
				Bucket: b.name, Key: b.key(u.name), Metadata: map[string]string{tokenKey: u.token},
			})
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
		err := persist(u.ctx, func(ctx context.Context) error {
			out, err := b.client.UploadPart(ctx, &s3.UploadPartInput{
				Bucket: b.name, Key: b.key(u.name), UploadId: u.id, PartNumber: part.PartNumber, Body: bytes.NewReader(data),
			})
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
		err = persist(u.ctx, u.complete)
	}
	if err == nil {
		u.id = nil
	}
	return fail("write", u.name, err)
}

func (u *upload) complete(ctx context.Context) error {
	b, all := u.bucket, &types.CompletedMultipartUpload{}
	for _, part := range u.parts {
		all.Parts = append(all.Parts, *part)
	}
	_, err := b.client.CompleteMultipartUpload(ctx, &s3.CompleteMultipartUploadInput{Bucket: b.name, Key: b.key(u.name), UploadId: u.id, MultipartUpload: all})
	if codeOf(err) != "NoSuchUpload" {
		return err
	}
	// Either an earlier attempt completed it and lost its reply, or it was aborted, and any object of the name is another's.
	switch found, unread := b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: b.name, Key: b.key(u.name)}); {
	case unread == nil && found.Metadata[tokenKey] == u.token:
		return nil
	case unread != nil && transient(unread):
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
		_, _ = b.client.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: b.name, Key: b.key(u.name), UploadId: u.id})
	}
	u.id, u.pending = nil, nil
}
