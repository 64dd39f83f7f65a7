package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/shoaldb/shoal/settings"
)

// The addresses that people and tools try first.
const (
	usualSQLPort  = 5432
	usualHTTPPort = 9432
)

func loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }

// loopbackIfFree returns the address of a port, or of any free one if that is taken.
func loopbackIfFree(port int) string {
	listener, err := net.Listen("tcp", loopback(port))
	if err != nil {
		return loopback(0)
	}
	defer listener.Close()
	return loopback(port)
}

// applyEnvironment gives each flag that was left out the value of its variable: SHOAL_TEMP_DIR for --temp-dir.
func applyEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := "SHOAL_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(variable); value != "" && !flag.Changed {
			if refused := flags.Set(flag.Name, value); refused != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", variable, refused))
			}
		}
	})
	return err
}

func addURLFlag(flags *pflag.FlagSet, url *string) {
	flags.StringVar(url, "url", cmp.Or(os.Getenv("SHOAL_URL"), "postgres://shoal@"+loopback(usualSQLPort)+"/shoal"), "the server (or SHOAL_URL)")
}

func addS3Flags(flags *pflag.FlagSet, endpoint *string, pathStyle **bool) {
	flags.StringVar(endpoint, "s3-endpoint", "", "the URL of a store that is compatible with S3")
	flags.BoolFunc("s3-path-style", "put the bucket in the URL's path, not its host name (default on with --s3-endpoint)", func(text string) error {
		on, err := strconv.ParseBool(text)
		*pathStyle = &on
		return err
	})
}

// byteSize is a flag such as 512MB.
type byteSize int64

func (b *byteSize) Type() string   { return "size" }
func (b *byteSize) String() string { return strconv.FormatInt(int64(*b), 10) }

func (b *byteSize) Set(text string) error {
	bytes, err := settings.ParseBytes(text)
	*b = byteSize(bytes)
	return err
}
