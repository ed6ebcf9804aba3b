package com.cardtable.client;

import com.cardtable.v1.CardTableServiceGrpc;
import com.cardtable.v1.SessionRequest;
import com.cardtable.v1.SessionResponse;
import com.cardtable.v1.SessionStart;
import com.cardtable.v1.SessionUpdate;
import com.cardtable.v1.Table;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.io.Closeable;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * Follows one table. When its stream breaks, it opens another from the last cursor, so no event is
 * lost or repeated. Call {@link #next} from one thread, and {@link #close} from any.
 */
public final class Watch implements Closeable {
  private final CardTable client;
  private final Credential credential;
  private final String tableId;
  private final long silenceMillis;
  private final CountDownLatch closed = new CountDownLatch(1);
  private Retries retries;
  private String cursor;
  private Table table;
  private String secret;
  private Stream stream;

  Watch(
      CardTable client, Credential credential, String tableId, String cursor, long silenceMillis) {
    this.client = client;
    this.credential = credential;
    this.tableId = tableId;
    this.cursor = cursor;
    this.silenceMillis = silenceMillis;
  }

  /**
   * Waits for the next update, which always has the whole table. After the update in which the
   * table ends, it returns null.
   *
   * @throws CardTableException for what no retry can cure
   */
  public SessionUpdate next() throws InterruptedException {
    if (retries == null) {
      retries = client.newRetries();
    }
    while (table == null || !table.hasResult()) {
      try {
        SessionUpdate update = receive();
        if (update != null) {
          return update;
        }
      } catch (CardTableException failure) {
        hangUp();
        checkOpen();
        closed.await(retries.pauseAfter(failure, secret), TimeUnit.MILLISECONDS);
      }
    }
    return null;
  }

  /** Ends the watch. A call of next then fails with CLOSED. */
  @Override
  public void close() {
    closed.countDown();
    hangUp();
  }

  /** Reads one message, and returns null if it has no news. */
  private SessionUpdate receive() throws InterruptedException {
    Stream current = current();
    boolean isFirst = current == null;
    if (isFirst) {
      secret = credential.get();
      current = open();
    }
    SessionResponse message = current.read(retries.limit(silenceMillis));
    if (message.hasError()) {
      // A balancer may lose the status that follows, and with it the reason.
      throw CardTableException.of(message.getError());
    }
    retries.connected();
    if (!message.hasUpdate()) {
      return null;
    }
    SessionUpdate update = message.getUpdate();
    final boolean isRepeat =
        isFirst
            && table != null
            && !update.getReset()
            && update.getTable().getCursor().equals(cursor);
    table = CompactUpdates.rebuild(table, update);
    cursor = table.getCursor();
    if (table.hasResult()) {
      hangUp();
    }
    return isRepeat
        ? null
        : update.toBuilder().clearChanges().clearCleared().setTable(table).build();
  }

  private synchronized Stream current() {
    checkOpen();
    return stream;
  }

  private synchronized Stream open() {
    checkOpen();
    SessionStart start =
        SessionStart.newBuilder().setTableId(tableId).setCursor(cursor).setCompact(true).build();
    stream = new Stream(client.signed(secret, tableId));
    stream.start(start);
    return stream;
  }

  private synchronized void hangUp() {
    if (stream != null) {
      stream.call.cancel("The watch hung up", null);
      stream = null;
    }
  }

  private void checkOpen() {
    if (closed.getCount() == 0) {
      throw CardTableException.closed("watch");
    }
  }

  /** One stream. It is a Session and not a WatchTable, since only that has a heartbeat. */
  private static final class Stream extends ClientCall.Listener<SessionResponse> {
    final ClientCall<SessionRequest, SessionResponse> call;
    // A message, or the exception that ends them.
    private final BlockingQueue<Object> received = new LinkedBlockingQueue<>();

    Stream(Channel channel) {
      call = channel.newCall(CardTableServiceGrpc.getSessionMethod(), CallOptions.DEFAULT);
    }

    void start(SessionStart start) {
      call.start(this, new Metadata());
      call.sendMessage(SessionRequest.newBuilder().setStart(start).build());
      call.request(1);
    }

    SessionResponse read(long silenceMillis) throws InterruptedException {
      Object next = received.poll(silenceMillis, TimeUnit.MILLISECONDS);
      if (next == null) {
        throw CardTableException.unreachable("the connection went silent", null);
      }
      if (next instanceof CardTableException) {
        throw (CardTableException) next;
      }
      // One at a time, so that updates do not pile up here behind a slow reader.
      call.request(1);
      return (SessionResponse) next;
    }

    @Override
    public void onMessage(SessionResponse message) {
      received.add(message);
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      received.add(
          status.isOk()
              ? CardTableException.unreachable("the stream ended before the table did", null)
              : CardTableException.from(status.asRuntimeException(trailers)));
    }
  }
}
