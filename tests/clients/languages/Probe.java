package probe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.cardtable.client.CardTable;
import com.cardtable.client.CardTableException;
import com.cardtable.client.Credential;
import com.cardtable.client.Watch;
import com.cardtable.v1.CardTableServiceGrpc;
import com.cardtable.v1.Move;
import com.cardtable.v1.SessionUpdate;
import com.cardtable.v1.Table;
import com.google.common.io.BaseEncoding;
import com.google.protobuf.MessageLite;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;

/** Does with the Java client what each line of its input says. probes.py describes the lines. */
final class Probe {
  private static final BaseEncoding HEX = BaseEncoding.base16().lowerCase();

  public static void main(String[] arguments) throws Exception {
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      String[] words = line.split("\t", -1);
      ManagedChannel channel = null;
      try {
        channel = CardTable.channelBuilder(words[0]).build();
        obey(client(channel, words), words[5], words[6], words[7]);
        System.out.println("done");
      } catch (CardTableException e) {
        String field = e.getMetadata().getOrDefault("field", "");
        System.out.println(String.join("\t", "error", e.getReason(), field, e.getRequestId()));
      } finally {
        if (channel != null) {
          channel.shutdownNow();
        }
      }
    }
  }

  private static CardTable client(ManagedChannel channel, String[] words) {
    String joined = new String(HEX.decode(words[1]), UTF_8);
    Queue<String> secrets = new ArrayDeque<>(Arrays.asList(joined.split(",")));
    Credential credential =
        secrets.size() == 1 ? Credential.secret(joined) : Credential.tokens(() -> next(secrets));
    CardTable client =
        new CardTable(channel, credential)
            .withTimeout(Long.parseLong(words[3]), MILLISECONDS)
            .withSilence(Long.parseLong(words[4]), MILLISECONDS);
    return words[2].equals("-") ? client : client.actAs(words[2]);
  }

  private static String next(Queue<String> secrets) throws IOException {
    String next = secrets.remove();
    if (next.equals("fail")) {
      throw new IOException("the back end is down");
    }
    return next;
  }

  @SuppressWarnings("unchecked")
  private static void obey(CardTable client, String command, String first, String second)
      throws Exception {
    if (command.equals("call")) {
      Object found = CardTableServiceGrpc.class.getMethod("get" + first + "Method").invoke(null);
      MethodDescriptor<MessageLite, MessageLite> method =
          (MethodDescriptor<MessageLite, MessageLite>) found;
      show(client.call(method, method.parseRequest(new ByteArrayInputStream(HEX.decode(second)))));
    } else if (command.equals("move")) {
      client.move(Table.parseFrom(HEX.decode(first)), Move.parseFrom(HEX.decode(second)));
    } else {
      try (Watch watch = client.follow(first, second)) {
        for (SessionUpdate update = watch.next(); update != null; update = watch.next()) {
          show(update);
          if (command.equals("close")) {
            new Thread(watch::close).start();
          }
        }
      }
    }
  }

  private static void show(MessageLite message) {
    System.out.println("message\t" + HEX.encode(message.toByteArray()));
  }
}
