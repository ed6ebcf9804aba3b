// Package cardtable is a client of cardtable, the referee for King and Sasakki. To the generated
// gRPC stubs it adds credentials, errors, retries and a stream that resumes by itself.
package cardtable

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "cardtable/gen/cardtable/v1"
)

// The server can hold a move for up to 10 seconds.
const attemptTimeout = 15 * time.Second

// Client has a method for each RPC, and is safe for concurrent use. Every unary call is repeated
// through an outage, under one request id, and fails with an *Error.
//
// Set its fields before the first call.
type Client struct {
	pb.CardTableServiceClient

	// Timeout is how long a call, or a watch that has not yet connected, goes on trying.
	Timeout time.Duration
	// Silence is how long a watch waits for a message before it connects again.
	Silence time.Duration
	// OnRetry, if set, is told of each failure that the client is about to try again after.
	OnRetry func(*Error)

	conn       grpc.ClientConnInterface
	credential *Credential
	playerID   *string
}

// NewClient makes a client on a connection, which any number of clients may share.
func NewClient(conn grpc.ClientConnInterface, credential *Credential) *Client {
	c := &Client{Timeout: 30 * time.Second, Silence: 30 * time.Second, conn: conn, credential: credential}
	c.CardTableServiceClient = pb.NewCardTableServiceClient(transport{c})
	return c
}

// ActAs returns a client whose API key acts as this player, and sees that player's hand.
func (c *Client) ActAs(playerID string) *Client {
	acting := *c
	acting.playerID = &playerID
	acting.CardTableServiceClient = pb.NewCardTableServiceClient(transport{&acting})
	return &acting
}

// outgoing adds the metadata of one attempt to the context. It also returns the secret that it used.
func (c *Client) outgoing(ctx context.Context, tableID string) (context.Context, string, *Error) {
	if c.playerID != nil {
		// The server would take an empty one for the portal itself.
		if !isID(*c.playerID) {
			return nil, "", invalid("playerId", "A player id is 1 to 128 printable ASCII characters")
		}
		ctx = metadata.AppendToOutgoingContext(ctx, "cardtable-player", *c.playerID)
	}
	if isID(tableID) {
		// Lets a balancer keep a table's players on one replica.
		ctx = metadata.AppendToOutgoingContext(ctx, "cardtable-table", tableID)
	}
	secret, failure := c.credential.get(ctx)
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+secret), secret, failure
}

// transport stands between the generated stubs and the connection.
type transport struct{ *Client }

func (t transport) Invoke(ctx context.Context, method string, args, reply any, options ...grpc.CallOption) error {
	request, requestID := withRequestID(args.(proto.Message))
	var tableID string
	if atTable, ok := request.(interface{ GetTableId() string }); ok {
		tableID = atTable.GetTableId()
	}
	_, isDeletion := request.(*pb.DeleteTableRequest)
	retries := t.newRetries()
	for {
		attempt, cancel := context.WithTimeout(ctx, retries.limit(attemptTimeout))
		attempt, secret, failure := t.outgoing(attempt, tableID)
		if failure == nil {
			failure = fromRPC(t.conn.Invoke(attempt, method, request, reply, options...))
		}
		cancel()
		// A deletion erases its own receipt, so this is how a repeat of one succeeds.
		if failure == nil || isDeletion && retries.failures > 0 && failure.Reason == "TABLE_NOT_FOUND" {
			return nil
		}
		if final := retries.pause(ctx, failure, secret); final != nil {
			final.RequestID = requestID
			return final
		}
	}
}

// NewStream adds the credential and nothing else. Follow is the stream that resumes.
func (t transport) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	ctx, _, failure := t.outgoing(ctx, "")
	if failure != nil {
		return nil, failure
	}
	return t.conn.NewStream(ctx, desc, method, options...)
}

// withRequestID gives a random id to a change that has none. It does so in a copy, so that the
// caller can send the same request again as a new change.
func withRequestID(request proto.Message) (proto.Message, string) {
	message := request.ProtoReflect()
	field := message.Descriptor().Fields().ByName("request_id")
	if field == nil || !message.IsValid() {
		return request, ""
	}
	if message.Has(field) {
		return request, message.Get(field).String()
	}
	var random [16]byte
	if _, err := rand.Read(random[:]); err != nil {
		panic(err)
	}
	id := hex.EncodeToString(random[:])
	request = proto.Clone(request)
	request.ProtoReflect().Set(field, protoreflect.ValueOfString(id))
	return request, id
}

func isID(text string) bool {
	return len(text) <= 128 && printable.MatchString(text)
}
