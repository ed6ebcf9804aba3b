package com.cardtable.client;

import com.cardtable.v1.Problem;
import com.google.protobuf.ByteString;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/** The failure of a call or a watch. Its reason is for programs, and its message for people. */
public final class CardTableException extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final Metadata.Key<byte[]> DETAILS =
      Metadata.Key.of("grpc-status-details-bin", Metadata.BINARY_BYTE_MARSHALLER);

  private final String reason;
  private final String detail;
  private final boolean mayPass;
  private final HashMap<String, String> metadata = new HashMap<>();
  private String requestId = "";

  CardTableException(String reason, String detail, boolean mayPass, Throwable cause) {
    super(reason + ": " + detail, cause);
    this.reason = reason;
    this.detail = detail;
    this.mayPass = mayPass;
  }

  /** Returns the reason, such as "MUST_FOLLOW_SUIT". New ones may appear. */
  public String getReason() {
    return reason;
  }

  /** Returns an English sentence that tells a person what to do. Its wording may change. */
  public String getDetail() {
    return detail;
  }

  /** Returns facts that depend on the reason, such as the "field" of an INVALID_REQUEST. */
  public Map<String, String> getMetadata() {
    return Collections.unmodifiableMap(metadata);
  }

  /** Returns the id that a change was sent with. Repeat it with that id to learn if it was made. */
  public String getRequestId() {
    return requestId;
  }

  /** Reads the error of a generated stub. */
  public static CardTableException from(Throwable error) {
    if (error instanceof CardTableException) {
      return (CardTableException) error;
    }
    Status status = Status.fromThrowable(error);
    String detail = status.getDescription() == null ? "" : status.getDescription();
    Fields info = errorInfo(Status.trailersFromThrowable(error));
    if (info != null) {
      boolean unavailable = status.getCode() == Status.Code.UNAVAILABLE;
      CardTableException failure = new CardTableException(info.text(1), detail, unavailable, error);
      for (Fields entry : info.messages(3)) {
        failure.metadata.put(entry.text(1), entry.text(2));
      }
      return failure;
    }
    switch (status.getCode()) {
      // What gRPC itself reports when a connection, or a balancer's connection, fails under a call.
      case UNAVAILABLE:
      case DEADLINE_EXCEEDED:
      case CANCELLED:
      case UNKNOWN:
      case INTERNAL:
        return unreachable(detail, error);
      case RESOURCE_EXHAUSTED:
        return new CardTableException("REQUEST_TOO_LARGE", detail, false, error);
      default:
        detail = "The server gave no cardtable reply: " + error.getMessage();
        return new CardTableException("BAD_RESPONSE", detail, false, error);
    }
  }

  static CardTableException of(Problem problem) {
    // By status and not by reason, so that a newer server's outages are retried too.
    CardTableException failure =
        new CardTableException(
            problem.getReason(), problem.getDetail(), problem.getStatus() == 503, null);
    failure.metadata.putAll(problem.getMetadataMap());
    return failure;
  }

  static CardTableException unreachable(String why, Throwable cause) {
    return new CardTableException(
        "UNREACHABLE", "Cannot reach the server over gRPC: " + why, true, cause);
  }

  static CardTableException invalid(String field, String detail) {
    CardTableException failure = new CardTableException("INVALID_REQUEST", detail, false, null);
    failure.metadata.put("field", field);
    return failure;
  }

  static CardTableException closed(String what) {
    return new CardTableException("CLOSED", "The " + what + " is closed", false, null);
  }

  CardTableException withRequestId(String id) {
    requestId = id;
    return this;
  }

  /** Returns whether the same request may succeed if it is sent again later. */
  boolean isTransient() {
    // These two allowances do not come back in the time that a call waits.
    String limit = metadata.get("limit");
    boolean spent = "seatChanges".equals(limit) || "joinCodeGuesses".equals(limit);
    return mayPass || (reason.equals("RATE_LIMITED") && !spent);
  }

  /**
   * Finds the google.rpc.ErrorInfo in a google.rpc.Status, by the numbers in proto/google/rpc.
   * Google's classes for them need the full runtime, and a copy would clash with other libraries'.
   */
  private static Fields errorInfo(Metadata trailers) {
    byte[] status = trailers == null ? null : trailers.get(DETAILS);
    if (status == null) {
      return null;
    }
    for (Fields any : new Fields(ByteString.copyFrom(status)).messages(3)) {
      if (any.text(1).endsWith("/google.rpc.ErrorInfo")) {
        for (Fields info : any.messages(2)) {
          if (info.text(2).equals("cardtable")) {
            return info;
          }
        }
      }
    }
    return null;
  }
}
