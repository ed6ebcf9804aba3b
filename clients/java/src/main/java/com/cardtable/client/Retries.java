package com.cardtable.client;

import io.grpc.Deadline;
import io.grpc.ManagedChannel;
import java.util.concurrent.TimeUnit;

/** Decides whether one call or watch tries again, and when. */
final class Retries {
  private final ManagedChannel channel;
  private final Credential credential;
  private final CardTable.RetryListener listener;
  private Deadline deadline;
  private int failures;
  private boolean renewed;

  Retries(
      ManagedChannel channel,
      Credential credential,
      CardTable.RetryListener listener,
      long timeoutMillis) {
    this.channel = channel;
    this.credential = credential;
    this.listener = listener;
    this.deadline = Deadline.after(timeoutMillis, TimeUnit.MILLISECONDS);
  }

  /** Shortens a wait that would go past the deadline. */
  long limit(long millis) {
    return deadline == null
        ? millis
        : Math.min(millis, deadline.timeRemaining(TimeUnit.MILLISECONDS));
  }

  /** Lifts the deadline: only a server that never answered may be a wrong address. */
  void connected() {
    deadline = null;
    renewed = false;
    // Keeps pauses short on a network that works between its drops.
    failures /= 2;
  }

  boolean mayHaveLanded() {
    return failures > 0;
  }

  /** Returns the milliseconds until the next try is due, or throws if there is to be none. */
  long pauseAfter(CardTableException failure, String secret) throws InterruptedException {
    // gRPC reports these two as it does a broken connection.
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    if (channel.isShutdown()) {
      throw CardTableException.closed("channel").withRequestId(failure.getRequestId());
    }
    long pause = 0;
    if (!renewed && credential.mayCure(failure)) {
      credential.discard(secret);
      renewed = true;
    } else {
      // Jitter spreads out the clients of a dead replica.
      pause = (long) (Math.min(5000, 100 << Math.min(failures++, 10)) * (1 - Math.random() / 2));
      if (!failure.isTransient() || limit(pause) < pause) {
        throw failure;
      }
      // By itself gRPC waits up to two minutes between its tries to connect.
      channel.resetConnectBackoff();
    }
    listener.onRetry(failure);
    return pause;
  }
}
