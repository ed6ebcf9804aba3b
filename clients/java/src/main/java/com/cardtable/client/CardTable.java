package com.cardtable.client;

import com.cardtable.client.gen.FieldNumbers;
import com.cardtable.v1.DeleteTableRequest;
import com.cardtable.v1.Move;
import com.cardtable.v1.Table;
import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.net.URI;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/**
 * A client of cardtable, the referee for King and Sasakki. To the generated gRPC stubs it adds
 * credentials, errors, retries and a stream that resumes by itself.
 *
 * <p>It is immutable and safe for concurrent use. Its calls block, and end if the thread is
 * interrupted.
 */
public final class CardTable {
  // The server can hold a move for up to 10 seconds.
  private static final long ATTEMPT_MILLIS = 15_000;

  private final ManagedChannel channel;
  private final Credential credential;
  private final String playerId;
  private final long timeoutMillis;
  private final long silenceMillis;
  private final RetryListener retryListener;

  /** Is told of each failure that the client is about to try again after. */
  public interface RetryListener {
    /** Runs on the thread that made the call. */
    void onRetry(CardTableException failure);
  }

  /** Makes a client on a channel, which any number of clients may share. */
  public CardTable(ManagedChannel channel, Credential credential) {
    this(channel, credential, null, 30_000, 30_000, failure -> {});
  }

  private CardTable(
      ManagedChannel channel,
      Credential credential,
      String playerId,
      long timeoutMillis,
      long silenceMillis,
      RetryListener retryListener) {
    this.channel = channel;
    this.credential = credential;
    this.playerId = playerId;
    this.timeoutMillis = timeoutMillis;
    this.silenceMillis = silenceMillis;
    this.retryListener = retryListener;
  }

  /**
   * Begins a channel to a server's gRPC port, given as {@code https://cards.example.com} or,
   * without TLS, as {@code http://127.0.0.1:50051}. It uses the transport on the class path.
   */
  public static ManagedChannelBuilder<?> channelBuilder(String server) {
    if (!server.matches("https?://[^\\s/]+/?")) {
      throw CardTableException.invalid(
          "server", "The server is a URL such as http://127.0.0.1:50051, not \"" + server + "\"");
    }
    URI url = URI.create(server);
    boolean secure = url.getScheme().equals("https");
    String address = url.getAuthority();
    if (!address.matches(".*:\\d+")) {
      address += secure ? ":443" : ":80";
    }
    ManagedChannelBuilder<?> builder = ManagedChannelBuilder.forTarget(address);
    // Without pings, gRPC would go on using a connection that has died silently.
    builder.keepAliveTime(20, TimeUnit.SECONDS).keepAliveTimeout(10, TimeUnit.SECONDS);
    return secure ? builder : builder.usePlaintext();
  }

  /** Returns a client whose API key acts as this player, and sees that player's hand. */
  public CardTable actAs(String playerId) {
    // gRPC would drop or alter any other, and the call would be the portal's or another player's.
    if (!isId(playerId)) {
      throw CardTableException.invalid(
          "playerId", "A player id is 1 to 128 printable ASCII characters");
    }
    return new CardTable(
        channel, credential, playerId, timeoutMillis, silenceMillis, retryListener);
  }

  /** Returns a client whose calls, and watches that have not yet connected, try for this long. */
  public CardTable withTimeout(long duration, TimeUnit unit) {
    return new CardTable(
        channel, credential, playerId, unit.toMillis(duration), silenceMillis, retryListener);
  }

  /** Returns a client whose watches connect again after this long without a message. */
  public CardTable withSilence(long duration, TimeUnit unit) {
    return new CardTable(
        channel, credential, playerId, timeoutMillis, unit.toMillis(duration), retryListener);
  }

  /** Returns a client that tells the listener of its retries. */
  public CardTable withRetryListener(RetryListener listener) {
    return new CardTable(channel, credential, playerId, timeoutMillis, silenceMillis, listener);
  }

  /**
   * Makes a unary call, such as {@code CardTableServiceGrpc.getCreateTableMethod()}. It is repeated
   * through an outage under one request id, which is random unless the request has one.
   *
   * @throws CardTableException if it is refused, or still fails at the timeout
   */
  public <Q extends MessageLite, R> R call(MethodDescriptor<Q, R> method, Q request)
      throws InterruptedException {
    String rpc = method.getBareMethodName();
    Fields fields = new Fields(request.toByteString());
    int idField = FieldNumbers.of(rpc + ".requestId");
    String requestId = fields.text(idField);
    if (idField != 0 && requestId.isEmpty()) {
      requestId = UUID.randomUUID().toString();
      fields.setText(idField, requestId);
      request = method.parseRequest(fields.toByteString().newInput());
    }
    String tableId = fields.text(FieldNumbers.of(rpc + ".tableId"));
    Retries retries = newRetries();
    while (true) {
      String secret = null;
      CardTableException failure;
      try {
        secret = credential.get();
        CallOptions options =
            CallOptions.DEFAULT.withDeadlineAfter(
                retries.limit(ATTEMPT_MILLIS), TimeUnit.MILLISECONDS);
        return ClientCalls.blockingUnaryCall(signed(secret, tableId), method, options, request);
      } catch (StatusRuntimeException | CardTableException e) {
        failure = CardTableException.from(e).withRequestId(requestId);
      }
      // A deletion erases its own receipt, so this is how a repeat of one succeeds.
      if (request instanceof DeleteTableRequest
          && retries.mayHaveLanded()
          && failure.getReason().equals("TABLE_NOT_FOUND")) {
        return method.parseResponse(ByteString.EMPTY.newInput());
      }
      Thread.sleep(retries.pauseAfter(failure, secret));
    }
  }

  /**
   * Makes one of {@code table.getYou().getLegalMovesList()}. If the game has moved on from that
   * table, it fails with STALE_TURN and changes nothing.
   */
  public void move(Table table, Move move) throws InterruptedException {
    Moves.make(this, table, move);
  }

  /** Watches a table from the cursor of the last table that you saw or, with "", from now. */
  public Watch follow(String tableId, String cursor) {
    return new Watch(this, credential, tableId, cursor, silenceMillis);
  }

  Retries newRetries() {
    return new Retries(channel, credential, retryListener, timeoutMillis);
  }

  /** Returns the channel, with the metadata of one attempt. */
  Channel signed(String secret, String tableId) {
    Metadata headers = new Metadata();
    headers.put(key("authorization"), "Bearer " + secret);
    if (playerId != null) {
      headers.put(key("cardtable-player"), playerId);
    }
    if (isId(tableId)) {
      // Lets a balancer keep a table's players on one replica.
      headers.put(key("cardtable-table"), tableId);
    }
    return ClientInterceptors.intercept(
        channel, MetadataUtils.newAttachHeadersInterceptor(headers));
  }

  private static Metadata.Key<String> key(String name) {
    return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
  }

  private static boolean isId(String text) {
    return text != null && text.matches("[ -~]{1,128}");
  }
}
