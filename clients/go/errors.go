package cardtable

import (
	"errors"
	"net/http"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "cardtable/gen/cardtable/v1"
)

// Error is the failure of a call or a watch.
type Error struct {
	// Reason is for programs, such as "MUST_FOLLOW_SUIT". New ones may appear.
	Reason string
	// Message is for people, and its wording may change.
	Message string
	// Metadata has facts that depend on the reason, such as the "field" of an INVALID_REQUEST.
	Metadata map[string]string
	// RequestID is the id that a change was sent with. Repeat the call with it to learn if it was made.
	RequestID string

	transient bool
	cause     error
}

func (e *Error) Error() string { return e.Reason + ": " + e.Message }

// Unwrap returns the error of gRPC, the context or the token function, if there was one.
func (e *Error) Unwrap() error { return e.cause }

// Reason returns the reason of an *Error or of a generated stub's error, and "" for any other.
func Reason(err error) string {
	var failure *Error
	if errors.As(err, &failure) {
		return failure.Reason
	}
	if _, ok := status.FromError(err); ok && err != nil {
		return fromRPC(err).Reason
	}
	return ""
}

func fromRPC(err error) *Error {
	if err == nil {
		return nil
	}
	reply := status.Convert(err)
	for _, detail := range reply.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok && info.Domain == "cardtable" {
			failure := refusal(info.Reason, reply.Message(), info.Metadata, reply.Code() == codes.Unavailable)
			failure.cause = err
			return failure
		}
	}
	switch reply.Code() {
	// What gRPC itself reports when a connection, or a balancer's connection, fails under a call.
	case codes.Unavailable, codes.DeadlineExceeded, codes.Canceled, codes.Unknown, codes.Internal:
		return unreachable(reply.Message(), err)
	case codes.ResourceExhausted:
		return &Error{Reason: "REQUEST_TOO_LARGE", Message: reply.Message(), cause: err}
	}
	return &Error{Reason: "BAD_RESPONSE", Message: "The server gave no cardtable reply: " + err.Error(), cause: err}
}

func fromProblem(problem *pb.Problem) *Error {
	return refusal(problem.Reason, problem.Detail, problem.Metadata, problem.Status == http.StatusServiceUnavailable)
}

// refusal goes by the status and not the reason, so that a newer server's outages are retried too.
func refusal(reason, message string, facts map[string]string, unavailable bool) *Error {
	// These two allowances do not come back in the time that a call waits.
	spent := facts["limit"] == "seatChanges" || facts["limit"] == "joinCodeGuesses"
	return &Error{Reason: reason, Message: message, Metadata: facts, transient: unavailable || reason == "RATE_LIMITED" && !spent}
}

func unreachable(why string, cause error) *Error {
	return &Error{Reason: "UNREACHABLE", Message: "Cannot reach the server over gRPC: " + why, transient: true, cause: cause}
}

func invalid(field, message string) *Error {
	return &Error{Reason: "INVALID_REQUEST", Message: message, Metadata: map[string]string{"field": field}}
}
