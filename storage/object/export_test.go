package object

import (
	"context"
	"net/url"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// Hurry makes a client's timeouts and pauses short enough for a test.
func (c *Client) Hurry(stall, hedge, retryFor time.Duration) {
	c.timing = timing{firstStall: stall, firstPause: 100 * time.Microsecond, longestPause: time.Millisecond, retryFor: retryFor, earliestHedge: hedge}
}

// ShrinkParts makes uploads have at most six parts: two each of 1, 2 and 4 kB.
func (c *Client) ShrinkParts() {
	c.parts = partSizes{first: 1 << 10, steady: 2, doubleEvery: 2, most: 6}
}

// AddressOf returns the host and path at which an object would be read. It makes no request.
func (b *Bucket) AddressOf(ctx context.Context, name string) (string, error) {
	request, err := s3.NewPresignClient(b.client.api).PresignGetObject(ctx, &s3.GetObjectInput{Bucket: b.name, Key: b.key(name)})
	if err != nil {
		return "", err
	}
	address, err := url.Parse(request.URL)
	if err != nil {
		return "", err
	}
	return address.Host + address.Path, nil
}

// LargestUpload is the limit of a client that has not been tampered with.
var LargestUpload = defaultPartSizes.total()
