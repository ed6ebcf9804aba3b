package cardtable

import (
	"fmt"
	"net"
	"net/url"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
)

// Dial makes a connection to a server's gRPC port, given as "https://cards.example.com" or, without
// TLS, as "http://127.0.0.1:50051". It does not wait for the server. Close it when you are done.
func Dial(server string, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	address, err := url.Parse(server)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, invalid("server", fmt.Sprintf("The server is a URL such as http://127.0.0.1:50051, not %q", server))
	}
	security, port := grpc.WithTransportCredentials(credentials.NewTLS(nil)), "443"
	if address.Scheme == "http" {
		security, port = grpc.WithInsecure(), "80"
	}
	if address.Port() != "" {
		port = address.Port()
	}
	// By itself gRPC waits up to two minutes between tries, and never notices a dead connection.
	pauses := backoff.DefaultConfig
	pauses.BaseDelay, pauses.MaxDelay = firstPause, longestPause
	defaults := []grpc.DialOption{
		security,
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: pauses, MinConnectTimeout: attemptTimeout}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 20 * time.Second, Timeout: 10 * time.Second}),
	}
	// Not NewClient, which the gRPC in Debian 12 lacks.
	return grpc.Dial(net.JoinHostPort(address.Hostname(), port), append(defaults, options...)...)
}
