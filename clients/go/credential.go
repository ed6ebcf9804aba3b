package cardtable

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"sync"
)

var printable = regexp.MustCompile(`^[ -~]+$`)

// Credential is an API key or a player's token.
type Credential struct {
	fetch     func(context.Context) (string, error)
	renewable bool

	mutex  sync.Mutex
	secret string
}

// Secret is an API key, or one token that is never renewed.
func Secret(value string) *Credential {
	return &Credential{fetch: func(context.Context) (string, error) { return value, nil }}
}

// Tokens calls fetch when a token is first needed, and again whenever the server refuses it.
func Tokens(fetch func(context.Context) (string, error)) *Credential {
	return &Credential{fetch: fetch, renewable: true}
}

// String keeps the secret out of logs.
func (c *Credential) String() string { return "cardtable.Credential" }

func (c *Credential) get(ctx context.Context) (string, *Error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.secret != "" {
		return c.secret, nil
	}
	secret, err := c.fetch(ctx)
	var refusal *Error
	// A call that the function made is CLOSED when this attempt's time is up, but others may follow.
	if errors.As(err, &refusal) && ctx.Err() == nil {
		copied := *refusal
		return "", &copied
	}
	if err != nil {
		return "", &Error{Reason: "TOKEN_UNAVAILABLE", Message: "The token function failed: " + err.Error(), transient: true, cause: err}
	}
	if secret = strings.TrimSpace(secret); !printable.MatchString(secret) {
		return "", &Error{Reason: "BAD_CREDENTIAL", Message: "An API key or a token must be a non-empty string of printable ASCII characters"}
	}
	c.secret = secret
	return secret, nil
}

// discard makes the next get fetch a token, unless another call has already replaced this one.
func (c *Credential) discard(secret string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.secret == secret {
		c.secret = ""
	}
}

func (c *Credential) mayCure(failure *Error) bool {
	return c.renewable && (failure.Reason == "TOKEN_EXPIRED" || failure.Reason == "BAD_CREDENTIAL")
}
