package com.cardtable.example;

import static com.cardtable.v1.CardTableServiceGrpc.getCreateTableMethod;
import static com.cardtable.v1.CardTableServiceGrpc.getIssueTokenMethod;

import com.cardtable.client.CardTable;
import com.cardtable.client.CardTableException;
import com.cardtable.client.Credential;
import com.cardtable.client.Watch;
import com.cardtable.v1.Bot;
import com.cardtable.v1.CreateTableRequest;
import com.cardtable.v1.Game;
import com.cardtable.v1.IssueTokenRequest;
import com.cardtable.v1.Moved;
import com.cardtable.v1.SeatAssignment;
import com.cardtable.v1.SessionUpdate;
import com.cardtable.v1.Table;
import com.cardtable.v1.TableEvent;
import com.cardtable.v1.Timing;
import com.google.protobuf.Duration;
import io.grpc.ManagedChannel;

/**
 * Plays two deals of King against three bots. Start a server with {@code make run}, and put the API
 * key that it prints in CARDTABLE_API_KEY.
 */
public final class PlayMatch {
  private PlayMatch() {}

  /** Connects to CARDTABLE_SERVER, or else to a server on this machine. */
  public static void main(String[] arguments) throws InterruptedException {
    String server = System.getenv().getOrDefault("CARDTABLE_SERVER", "http://127.0.0.1:50051");
    ManagedChannel channel = CardTable.channelBuilder(server).build();
    try {
      playMatch(channel);
    } finally {
      channel.shutdownNow();
    }
  }

  private static void playMatch(ManagedChannel channel) throws InterruptedException {
    // Your back end holds the API key. It opens tables and hands out tokens.
    CardTable portal =
        new CardTable(channel, Credential.secret(System.getenv("CARDTABLE_API_KEY")));
    SeatAssignment bot = SeatAssignment.newBuilder().setBot(Bot.BOT_STEADY).build();
    Duration none = Duration.getDefaultInstance();
    CreateTableRequest create =
        CreateTableRequest.newBuilder()
            .setGame(Game.GAME_KING)
            .setDealCount(2)
            .addSeats(SeatAssignment.newBuilder().setPlayerId("ada"))
            .addSeats(bot)
            .addSeats(bot)
            .addSeats(bot)
            .setTiming(Timing.newBuilder().setBotDelay(none).setAutoDeal(none))
            .build();
    Table table = portal.call(getCreateTableMethod(), create).getTable();
    System.out.println("Table " + table.getId());

    // A player's app holds only a token. There, this function would ask your back end for one.
    IssueTokenRequest issue = IssueTokenRequest.newBuilder().setPlayerId("ada").build();
    Credential tokens =
        Credential.tokens(() -> portal.call(getIssueTokenMethod(), issue).getToken());
    // A broken connection needs nothing from you: calls are repeated, and a watch resumes.
    CardTable ada =
        new CardTable(channel, tokens)
            .withRetryListener(e -> System.out.println("Trying again after " + e.getReason()));

    // Each deal has a watch of its own, to show how an app that was stopped takes up a match.
    table = playDeal(ada, table);
    while (!table.hasResult()) {
      System.out.println("Resuming after event " + table.getVersion());
      table = playDeal(ada, table);
    }
    System.out.println("Final scores: " + table.getResult().getScoresList());
  }

  /** Follows the table from where it was last seen, until one more deal is over. */
  private static Table playDeal(CardTable ada, Table seen) throws InterruptedException {
    try (Watch watch = ada.follow(seen.getId(), seen.getCursor())) {
      while (true) {
        SessionUpdate update = watch.next();
        for (TableEvent event : update.getEventsList()) {
          if (event.hasMoved()) {
            Moved moved = event.getMoved();
            System.out.printf(
                "Event %d: seat %d, %s %s%n",
                event.getVersion(),
                moved.getSeat(),
                moved.getMove().getKind(),
                moved.getMove().getCardsList());
          }
        }
        Table table = update.getTable();
        if (table.hasResult() || table.getDealResultsCount() > seen.getDealResultsCount()) {
          return table;
        }
        if (table.getYou().getLegalMovesCount() > 0) {
          try {
            ada.move(table, table.getYou().getLegalMoves(0));
          } catch (CardTableException e) {
            // STALE_TURN means that a later update is on its way.
            if (!e.getReason().equals("STALE_TURN")) {
              throw e;
            }
          }
        }
      }
    }
  }
}
