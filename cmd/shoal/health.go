package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"
)

func newHealthCommand() *cobra.Command {
	var address, certFile string
	cmd := &cobra.Command{
		Use:     "health",
		Short:   "Succeed if the node on this host is ready",
		Long:    "Succeed if the node on this host is ready, for an image that has no other HTTP client.\nIt reads the same variables as serve.",
		Args:    cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) error { return applyEnvironment(cmd.Flags()) },
		RunE:    func(cmd *cobra.Command, _ []string) error { return askReady(cmd.Context(), address, certFile != "") },
	}
	cmd.Flags().StringVar(&address, "http-listen", loopback(usualHTTPPort), "as given to serve")
	cmd.Flags().StringVar(&certFile, "tls-cert", "", "as given to serve; if there is one, HTTPS is used")
	return cmd
}

func askReady(ctx context.Context, address string, encrypted bool) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return fmt.Errorf("--http-listen: %w", err)
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	scheme := "http://"
	if encrypted {
		scheme = "https://"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, scheme+net.JoinHostPort(host, port)+"/readyz", nil)
	if err != nil {
		return err
	}
	// The certificate names the host as clients know it, and nothing secret is sent or received.
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}
	response, err := (&http.Client{Transport: transport, Timeout: 5 * time.Second}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the node is not ready: %s", response.Status)
	}
	return nil
}
