package object

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

const (
	idleConnections = 128
	// reloadInterval is the least time between two reloads of the credentials that refusals cause.
	reloadInterval = time.Second
	// credentialsTimeout bounds the SDK's own requests, which fetch credentials.
	credentialsTimeout = 30 * time.Second
)

// Client opens stores. All its buckets share one pool of connections and one set of credentials,
// which it does not look for until a bucket is opened. It is safe for concurrent use.
type Client struct {
	Counts  Counts
	options Options
	timing  timing
	parts   partSizes

	// regions maps the name of each bucket that has redirected a request to its region.
	regions     sync.Map
	credentials atomic.Pointer[credentials]

	mu       sync.Mutex
	api      *s3.Client // set once, before any Bucket exists
	reloaded time.Time
}

// Counts is how often S3 has been in trouble, over all of a client's requests.
type Counts struct {
	// Retries counts the attempts after a request's first, and Throttled and Stalled two of their causes.
	Retries, Throttled, Stalled atomic.Int64
	// Hedges counts the reads that were sent a second time because the first was slow.
	Hedges atomic.Int64
}

// credentials is one reading of the environment's. A provider that expires refreshes itself; one from a file does not.
type credentials struct{ provider aws.CredentialsProvider }

// NewClient returns a client. It makes no request.
func NewClient(options Options) *Client {
	return &Client{options: options, timing: defaultTiming, parts: defaultPartSizes}
}

// Open returns the store at a location: a directory, or s3://bucket/prefix.
func (c *Client) Open(ctx context.Context, location string) (Store, error) {
	scheme, path, isURL := strings.Cut(location, "://")
	if !isURL {
		return openDir(location, c.options.Sync)
	}
	if scheme != "s3" {
		return nil, sqlerr.Unsupported("a store at %s://", scheme)
	}
	bucket, err := c.Bucket(ctx, path)
	if err != nil {
		return nil, err
	}
	return bucket, nil
}

// Bucket returns the store at bucket/prefix.
func (c *Client) Bucket(ctx context.Context, path string) (*Bucket, error) {
	name, prefix, _ := strings.Cut(path, "/")
	if name == "" {
		return nil, errors.New("could not open the store: s3:// must be followed by a bucket")
	}
	prefix = strings.Trim(prefix, "/")
	if prefix != "" {
		prefix += "/"
	}
	err := c.configure(ctx)
	if err != nil {
		return nil, fmt.Errorf("could not open the store: %w", err)
	}
	return &Bucket{c, &name, prefix}, nil
}

func loadConfig(ctx context.Context) (aws.Config, error) {
	transport := awshttp.NewBuildableClient().WithTimeout(credentialsTimeout)
	return config.LoadDefaultConfig(ctx, config.WithHTTPClient(transport), config.WithLogger(logging.Nop{}))
}

func (c *Client) configure(ctx context.Context) error {
	if c.credentials.Load() != nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.api != nil {
		return nil
	}
	settings, err := loadConfig(ctx)
	if err != nil {
		return err
	}
	// This copy keeps any AWS_CA_BUNDLE, which loading has applied.
	pool := settings.HTTPClient.(*awshttp.BuildableClient).WithTimeout(0).WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConns, t.MaxIdleConnsPerHost = idleConnections, idleConnections
	})
	c.api = s3.NewFromConfig(settings, func(o *s3.Options) {
		o.Region = cmp.Or(o.Region, "us-east-1")
		o.HTTPClient = &hedger{next: stallDetector{pool}, earliest: c.timing.earliestHedge, sent: &c.Counts.Hedges, budget: hedgeBurst}
		// Bucket.retry does the retrying, where it also covers reading a body, and where a conditional put sees each attempt.
		o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0
		// Everything stored has a checksum of its own, and not every S3-compatible store knows S3's.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		if c.options.S3Endpoint != "" {
			o.BaseEndpoint, o.UsePathStyle = &c.options.S3Endpoint, true
		}
		if c.options.S3PathStyle != nil {
			o.UsePathStyle = *c.options.S3PathStyle
		}
	})
	c.credentials.Store(&credentials{settings.Credentials})
	return nil
}

// ReloadCredentials reads the credentials anew, if any have been read. After a failure the old ones stay in use.
func (c *Client) ReloadCredentials(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.api == nil {
		return nil
	}
	return c.reload(ctx)
}

func (c *Client) reload(ctx context.Context) error {
	c.reloaded = time.Now()
	settings, err := loadConfig(ctx)
	if err != nil || settings.Credentials == nil {
		return err
	}
	// A file that is being rewritten may have none for a moment.
	_, err = settings.Credentials.Retrieve(ctx)
	if err == nil {
		c.credentials.Store(&credentials{settings.Credentials})
	}
	return err
}

// replaceRefused reloads credentials that S3 has refused, and reports whether there are newer ones to try.
func (c *Client) replaceRefused(ctx context.Context, refused *credentials) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.credentials.Load() == refused && time.Since(c.reloaded) >= reloadInterval {
		_ = c.reload(ctx) // the request reports S3's refusal
	}
	return c.credentials.Load() != refused
}
