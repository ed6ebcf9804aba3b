package cardtable

import (
	"context"
	"crypto/rand"
	"math/big"
	"time"
)

const (
	firstPause   = 100 * time.Millisecond
	longestPause = 5 * time.Second
)

// retries decides whether one call or watch tries again, and when.
type retries struct {
	client   *Client
	deadline time.Time // Zero if there is none.
	failures int
	renewed  bool
}

func (c *Client) newRetries() *retries {
	return &retries{client: c, deadline: time.Now().Add(c.Timeout)}
}

// limit shortens a wait that would go past the deadline.
func (r *retries) limit(wait time.Duration) time.Duration {
	if left := time.Until(r.deadline); !r.deadline.IsZero() && left < wait {
		return left
	}
	return wait
}

// connected lifts the deadline: only a server that never answered may be a wrong address.
func (r *retries) connected() {
	r.deadline, r.renewed = time.Time{}, false
	// Keeps pauses short on a network that works between its drops.
	r.failures /= 2
}

// pause waits until the next try is due and returns nil, or returns the error to give up with.
func (r *retries) pause(ctx context.Context, failure *Error, secret string) *Error {
	var wait time.Duration
	switch {
	case ctx.Err() != nil:
		return closed(ctx)
	case !r.renewed && r.client.credential.mayCure(failure):
		r.client.credential.discard(secret)
		r.renewed = true
	case failure.transient:
		wait = backoffAfter(r.failures)
		r.failures++
		if r.limit(wait) < wait {
			return failure
		}
	default:
		return failure
	}
	if r.client.OnRetry != nil {
		r.client.OnRetry(failure)
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return closed(ctx)
	}
}

// backoffAfter has jitter, which spreads out the clients of a dead replica.
func backoffAfter(failures int) time.Duration {
	wait := longestPause
	if failures < 10 && firstPause<<failures < wait {
		wait = firstPause << failures
	}
	// Before Go 1.20, math/rand gave every process the same numbers.
	jitter, err := rand.Int(rand.Reader, big.NewInt(int64(wait/2)))
	if err != nil {
		return wait
	}
	return wait - time.Duration(jitter.Int64())
}

func closed(ctx context.Context) *Error {
	return &Error{Reason: "CLOSED", Message: ctx.Err().Error(), cause: ctx.Err()}
}
