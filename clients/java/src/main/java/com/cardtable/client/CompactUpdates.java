package com.cardtable.client;

import com.cardtable.client.gen.FieldNumbers;
import com.cardtable.v1.SessionUpdate;
import com.cardtable.v1.Table;
import com.cardtable.v1.TableEvent;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Timestamp;
import java.util.List;

/** Rebuilds the whole table from a compact update, by the rule in docs/sessions.md. */
final class CompactUpdates {
  private static final long NANOS = 1_000_000_000;

  private CompactUpdates() {}

  static Table rebuild(Table previous, SessionUpdate update) {
    if (update.hasTable()) {
      return update.getTable();
    }
    Fields table = new Fields(letTimePass(previous, update).toByteString());
    for (String path : update.getClearedList()) {
      clear(table, path.split("\\."));
    }
    Fields changes = new Fields(update.getChanges().toByteString());
    for (int number : changes.numbers()) {
      if (FieldNumbers.isMessageOfTable(number)) {
        table.setMessages(number, overlayEach(table.messages(number), changes.messages(number)));
      } else {
        table.replace(number, changes);
      }
    }
    try {
      return Table.parseFrom(table.toByteString());
    } catch (InvalidProtocolBufferException e) {
      throw Fields.malformed(e);
    }
  }

  private static Table letTimePass(Table table, SessionUpdate update) {
    if (update.getEventsCount() == 0) {
      return table;
    }
    TableEvent last = update.getEvents(update.getEventsCount() - 1);
    Table.Builder later =
        table.toBuilder().setVersion(last.getVersion()).setServerTime(last.getTime());
    if (table.hasDeadline()) {
      long deadline =
          nanos(table.getDeadline()) - nanos(table.getServerTime()) + nanos(last.getTime());
      later.setDeadline(
          Timestamp.newBuilder().setSeconds(deadline / NANOS).setNanos((int) (deadline % NANOS)));
    }
    return later.build();
  }

  private static long nanos(Timestamp time) {
    return time.getSeconds() * NANOS + time.getNanos();
  }

  private static List<Fields> overlayEach(List<Fields> items, List<Fields> changes) {
    for (int i = 0; i < changes.size(); i++) {
      if (i == items.size()) {
        items.add(new Fields(ByteString.EMPTY));
      }
      overlay(items.get(i), changes.get(i));
    }
    return items;
  }

  private static void overlay(Fields message, Fields changes) {
    for (int number : changes.numbers()) {
      message.replace(number, changes);
    }
  }

  /** A field that only a newer server knows has the number 0, which no message holds. */
  private static void clear(Fields table, String[] path) {
    String name = "Table." + path[0];
    int number = FieldNumbers.of(name);
    if (path.length == 1) {
      table.clear(number);
      return;
    }
    List<Fields> items = table.messages(number);
    int index = path.length == 3 ? Integer.parseInt(path[1]) : 0;
    if (index < items.size()) {
      items.get(index).clear(FieldNumbers.of(name + "." + path[path.length - 1]));
      table.setMessages(number, items);
    }
  }
}
