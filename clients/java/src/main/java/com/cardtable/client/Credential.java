package com.cardtable.client;

import java.util.concurrent.Callable;

/** An API key or a player's token. */
public final class Credential {
  private final Callable<String> fetch;
  private final boolean renewable;
  private String secret;

  private Credential(Callable<String> fetch, boolean renewable) {
    this.fetch = fetch;
    this.renewable = renewable;
  }

  /** Returns an API key, or one token that is never renewed. */
  public static Credential secret(String value) {
    return new Credential(() -> value, false);
  }

  /** Calls the function when a token is first needed, and again when the server refuses it. */
  public static Credential tokens(Callable<String> fetch) {
    return new Credential(fetch, true);
  }

  synchronized String get() throws InterruptedException {
    if (secret != null) {
      return secret;
    }
    String fetched;
    try {
      fetched = fetch.call();
    } catch (InterruptedException | CardTableException e) {
      throw e;
    } catch (Exception e) {
      throw new CardTableException("TOKEN_UNAVAILABLE", "The token function failed", true, e);
    }
    // gRPC would drop any other from the metadata, and write it to the log.
    if (fetched == null || !fetched.trim().matches("[ -~]+")) {
      String message =
          "An API key or a token must be a non-empty string of printable ASCII characters";
      throw new CardTableException("BAD_CREDENTIAL", message, false, null);
    }
    secret = fetched.trim();
    return secret;
  }

  /** Forgets a refused token, unless another call has already replaced it. */
  synchronized void discard(String refused) {
    if (secret != null && secret.equals(refused)) {
      secret = null;
    }
  }

  boolean mayCure(CardTableException failure) {
    String reason = failure.getReason();
    return renewable && (reason.equals("TOKEN_EXPIRED") || reason.equals("BAD_CREDENTIAL"));
  }
}
