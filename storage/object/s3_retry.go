package object

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
)

// timing is when a client gives up on an attempt, and on a request.
type timing struct {
	// firstStall is how long a request's first attempt may go without progress. It doubles after each stall.
	firstStall time.Duration
	// Pauses between attempts double from firstPause to longestPause. Jitter takes up to half off each.
	firstPause, longestPause time.Duration
	// retryFor is how long a request is retried while it is throttled or stalls.
	retryFor time.Duration
	// earliestHedge is how long a read must have waited before it is sent again.
	earliestHedge time.Duration
}

var defaultTiming = timing{
	firstStall: 2 * time.Second, firstPause: 25 * time.Millisecond, longestPause: 5 * time.Second,
	retryFor: time.Minute, earliestHedge: 100 * time.Millisecond,
}

// maxFailures ends a request that fails in other ways, such as a refused connection, after about 5 s.
const maxFailures = 9

// attempt makes one try at a request. It must pass route to every call of the SDK.
type attempt func(ctx context.Context, route func(*s3.Options)) error

// retry repeats a request for as long as its failures may pass, by exponential backoff with jitter.
// It also follows the bucket to its region, and tries newer credentials once if S3 refuses the present ones.
func (b *Bucket) retry(ctx context.Context, try attempt) error {
	c, start := b.client, time.Now()
	stallLimit, pause := c.timing.firstStall, c.timing.firstPause
	failures, redirected, reloaded := 0, false, false
	for {
		signer := c.credentials.Load()
		err := try(withStallLimit(ctx, stallLimit), func(o *s3.Options) {
			o.Credentials = signer.provider
			if region, known := c.regions.Load(*b.name); known {
				o.Region = region.(string)
			}
		})
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case regionOf(err) != "" && !redirected:
			redirected = true
			c.regions.Store(*b.name, regionOf(err))
		case isUnauthorized(err) && !reloaded:
			reloaded = true
			if !c.replaceRefused(ctx, signer) {
				return err
			}
		case isThrottled(err):
			c.Counts.Throttled.Add(1)
		case errors.Is(err, errStalled):
			c.Counts.Stalled.Add(1)
			stallLimit *= 2
		case isTransient(err):
			failures++
		default:
			return err
		}
		// Time alone does not end a request: a long transfer that breaks or stalls near its end is still retried.
		outOfTime := time.Since(start) >= c.timing.retryFor && (isThrottled(err) || stallLimit > c.timing.retryFor)
		if outOfTime || failures == maxFailures {
			return err
		}
		select {
		case <-time.After(pause - rand.N(pause/2)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		pause = min(2*pause, c.timing.longestPause)
		c.Counts.Retries.Add(1)
	}
}

// responseOf returns 0 and no header if there was no response.
func responseOf(err error) (status int, _ http.Header) {
	failed, ok := errors.AsType[*awshttp.ResponseError](err)
	if !ok || failed.Response == nil || failed.Response.Response == nil {
		return 0, nil
	}
	return failed.Response.StatusCode, failed.Response.Header
}

func statusOf(err error) int {
	status, _ := responseOf(err)
	return status
}

func codeOf(err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return refusal.ErrorCode()
	}
	return ""
}

// regionOf returns the bucket's region, if err may be S3's answer to a request for another.
func regionOf(err error) string {
	if status, header := responseOf(err); status/100 == 3 || status == http.StatusBadRequest {
		return header.Get("X-Amz-Bucket-Region")
	}
	return ""
}

// isUnauthorized includes an expired token, which is a 400. The answer to a HEAD has no body to name the reason.
func isUnauthorized(err error) bool {
	status, code := statusOf(err), codeOf(err)
	return status == http.StatusUnauthorized || status == http.StatusForbidden || code == "ExpiredToken" || code == "InvalidToken" || code == "BadRequest"
}

// isThrottled is true of S3's 503 SlowDown, and of the 429 that other stores send.
func isThrottled(err error) bool {
	status := statusOf(err)
	return status == http.StatusServiceUnavailable || status == http.StatusTooManyRequests || codeOf(err) == "SlowDown"
}

// errBroken marks a response whose body ended early.
var errBroken = errors.New("the connection broke")

var standardRetries = retry.NewStandard(func(o *retry.StandardOptions) { o.RateLimiter = ratelimit.None })

func isTransient(err error) bool {
	// 409 is S3's answer to conditional puts that overlap. It says nothing of who won.
	status := statusOf(err)
	_, garbled := errors.AsType[*smithy.DeserializationError](err)
	return status == http.StatusConflict || garbled && status == http.StatusOK || isThrottled(err) ||
		errors.Is(err, errBroken) || errors.Is(err, errStalled) || standardRetries.IsErrorRetryable(err)
}
