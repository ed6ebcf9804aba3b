package com.cardtable.client;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A message's fields by their numbers. It stands in for reflection, which lite messages lack. */
final class Fields {
  // Each value is as it was encoded, with its tag.
  private final Map<Integer, List<ByteString>> encoded = new TreeMap<>();

  Fields(ByteString message) {
    CodedInputStream input = message.newCodedInput();
    try {
      while (!input.isAtEnd()) {
        int start = input.getTotalBytesRead();
        int tag = input.readTag();
        input.skipField(tag);
        int number = WireFormat.getTagFieldNumber(tag);
        if (!encoded.containsKey(number)) {
          encoded.put(number, new ArrayList<>());
        }
        encoded.get(number).add(message.substring(start, input.getTotalBytesRead()));
      }
    } catch (IOException e) {
      throw malformed(e);
    }
  }

  Iterable<Integer> numbers() {
    return encoded.keySet();
  }

  String text(int number) {
    List<ByteString> values = payloads(number);
    return values.isEmpty() ? "" : values.get(0).toStringUtf8();
  }

  /** Returns a list of messages, or a single message as a list of none or one. */
  List<Fields> messages(int number) {
    List<Fields> messages = new ArrayList<>();
    for (ByteString payload : payloads(number)) {
      messages.add(new Fields(payload));
    }
    return messages;
  }

  void setText(int number, String text) {
    encoded.put(number, Collections.singletonList(tagged(number, ByteString.copyFromUtf8(text))));
  }

  void setMessages(int number, List<Fields> messages) {
    List<ByteString> values = new ArrayList<>();
    for (Fields message : messages) {
      values.add(tagged(number, message.toByteString()));
    }
    encoded.put(number, values);
  }

  void replace(int number, Fields source) {
    encoded.put(number, source.encoded.get(number));
  }

  void clear(int number) {
    encoded.remove(number);
  }

  ByteString toByteString() {
    List<ByteString> all = new ArrayList<>();
    for (List<ByteString> values : encoded.values()) {
      all.addAll(values);
    }
    return ByteString.copyFrom(all);
  }

  static CardTableException malformed(IOException cause) {
    return new CardTableException("BAD_RESPONSE", "A message is malformed", false, cause);
  }

  private List<ByteString> payloads(int number) {
    List<ByteString> payloads = new ArrayList<>();
    if (encoded.containsKey(number)) {
      for (ByteString value : encoded.get(number)) {
        CodedInputStream input = value.newCodedInput();
        try {
          input.readTag();
          payloads.add(input.readBytes());
        } catch (IOException e) {
          throw malformed(e);
        }
      }
    }
    return payloads;
  }

  private static ByteString tagged(int number, ByteString payload) {
    byte[] bytes = new byte[CodedOutputStream.computeBytesSize(number, payload)];
    try {
      CodedOutputStream.newInstance(bytes).writeBytes(number, payload);
    } catch (IOException e) {
      throw new AssertionError(e);
    }
    return ByteString.copyFrom(bytes);
  }
}
