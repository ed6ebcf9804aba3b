package cardtable

import (
	"context"
	"io"
	"time"

	"google.golang.org/protobuf/proto"

	pb "cardtable/gen/cardtable/v1"
)

// Watch follows one table. When its stream breaks, it opens another from the last cursor, so no
// event is lost or repeated. Call Next from one goroutine, and Close from any.
type Watch struct {
	client  *Client
	ctx     context.Context
	cancel  context.CancelFunc
	tableID string
	cursor  string
	retries *retries
	table   *pb.Table // What a compact update is applied to. Callers get copies.
	err     error

	// The stream in use. It is a Session and not a WatchTable, since only that has a heartbeat.
	stream pb.CardTableService_SessionClient
	hangUp context.CancelFunc
	secret string
}

// Follow watches a table from the cursor of the last table that you saw or, with "", from now.
func (c *Client) Follow(ctx context.Context, tableID, cursor string) *Watch {
	ctx, cancel := context.WithCancel(ctx)
	return &Watch{client: c, ctx: ctx, cancel: cancel, tableID: tableID, cursor: cursor}
}

// Close ends the watch. Next then fails with CLOSED.
func (w *Watch) Close() { w.cancel() }

// Next waits for the next update, which always has the whole table. After the update in which the
// table ends, it returns io.EOF. Any other error is an *Error that no retry can cure.
func (w *Watch) Next() (*pb.SessionUpdate, error) {
	if w.retries == nil {
		w.retries = w.client.newRetries()
	}
	for w.err == nil {
		update, failure := w.receive()
		if update != nil {
			if update.Table.Result != nil {
				w.end(io.EOF)
			}
			return update, nil
		}
		if failure != nil {
			w.hangUp()
			w.stream = nil
			if final := w.retries.pause(w.ctx, failure, w.secret); final != nil {
				w.end(final)
			}
		}
	}
	return nil, w.err
}

func (w *Watch) end(err error) {
	w.err = err
	w.cancel()
}

// receive reads one message, and returns neither an update nor an error if it has no news.
func (w *Watch) receive() (*pb.SessionUpdate, *Error) {
	if w.ctx.Err() != nil && w.stream != nil {
		return nil, closed(w.ctx) // The stream would first give what it has buffered.
	}
	isFirst := w.stream == nil
	var attempt context.Context
	if isFirst {
		attempt, w.hangUp = context.WithCancel(w.ctx)
	}
	watchdog := time.AfterFunc(w.retries.limit(w.client.Silence), w.hangUp)
	defer watchdog.Stop()
	if isFirst {
		if failure := w.open(attempt); failure != nil {
			return nil, failure
		}
	}
	message, err := w.stream.Recv()
	switch {
	case err != nil && !watchdog.Stop():
		return nil, unreachable("the connection went silent", nil)
	case err == io.EOF:
		return nil, unreachable("the stream ended before the table did", nil)
	case err != nil:
		return nil, fromRPC(err)
	case message.GetError() != nil:
		// A balancer may lose the status that follows, and with it the reason.
		return nil, fromProblem(message.GetError())
	}
	w.retries.connected()
	update := message.GetUpdate()
	if update == nil {
		return nil, nil
	}
	isRepeat := isFirst && w.table != nil && !update.Reset_ && update.GetTable().GetCursor() == w.cursor
	w.table = rebuild(w.table, update)
	w.cursor = w.table.Cursor
	if isRepeat {
		return nil, nil
	}
	return &pb.SessionUpdate{Table: proto.Clone(w.table).(*pb.Table), Events: update.Events, Reset_: update.Reset_}, nil
}

func (w *Watch) open(ctx context.Context) *Error {
	ctx, secret, failure := w.client.outgoing(ctx, w.tableID)
	w.secret = secret
	if failure != nil {
		return failure
	}
	stream, err := pb.NewCardTableServiceClient(w.client.conn).Session(ctx)
	if err != nil {
		return fromRPC(err)
	}
	w.stream = stream
	start := &pb.SessionStart{TableId: w.tableID, Cursor: w.cursor, Compact: true}
	// With io.EOF the stream has failed, and Recv tells why.
	if err := stream.Send(&pb.SessionRequest{Kind: &pb.SessionRequest_Start{Start: start}}); err != io.EOF {
		return fromRPC(err)
	}
	return nil
}
