package io.github.executorguard.web;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;

/** Just enough of HTTP/2 to reset a stream at a chosen moment, which the JDK's client cannot. */
final class Http2Connection implements AutoCloseable {
  private static final int DATA = 0;
  private static final int HEADERS = 1;
  private static final int RST_STREAM = 3;
  private static final int SETTINGS = 4;
  private static final int PING = 6;
  private static final int GOAWAY = 7;
  private static final int ACK = 1;
  private static final int END_STREAM = 1;
  private static final int END_HEADERS = 4;
  private static final byte CANCEL = 8;

  @SuppressWarnings("ArrayRecordComponent") // frames are never compared
  private record Frame(int type, int flags, int stream, byte[] payload) {
    boolean endsStream() {
      return type == RST_STREAM || (type <= HEADERS && (flags & END_STREAM) != 0);
    }
  }

  private final Socket socket;

  Http2Connection(Server server) throws IOException {
    socket = server.open("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");
    socket.setTcpNoDelay(true);
    send(SETTINGS, 0, 0, new byte[0]);
    receive(); // the server's first frame is its own settings
    send(SETTINGS, ACK, 0, new byte[0]);
  }

  /** Posts the user's name as the body. */
  void post(int stream, String user, String path) throws IOException {
    begin(stream, user, path);
    send(DATA, END_STREAM, stream, user.getBytes(US_ASCII));
  }

  /** Sends the headers of a POST, and no body yet. */
  void begin(int stream, String user, String path) throws IOException {
    ByteArrayOutputStream block = new ByteArrayOutputStream();
    // Each starts with its name's index in HPACK's static table, or with 0 and the name.
    writeHeader(block, 2, "POST");
    writeHeader(block, 6, "http");
    writeHeader(block, 1, "localhost");
    writeHeader(block, 4, path);
    writeHeader(block, 0, "authorization", Server.login(user));
    writeHeader(block, 0, "x-owner", user);
    send(HEADERS, END_HEADERS, stream, block.toByteArray());
  }

  private static void writeHeader(ByteArrayOutputStream block, int index, String... texts) {
    block.write(index);
    for (String text : texts) {
      block.write(text.length());
      block.writeBytes(text.getBytes(US_ASCII));
    }
  }

  void reset(int stream) throws IOException {
    send(RST_STREAM, 0, stream, new byte[] {0, 0, 0, CANCEL});
  }

  /** Waits until the server has read all that was sent. Skips whatever it answers meanwhile. */
  void awaitDelivery() throws IOException {
    send(PING, 0, 0, new byte[8]);
    Frame frame;
    do {
      frame = receive();
    } while (frame.type() != PING || frame.flags() != ACK);
  }

  /** Reads until the stream's response has ended, and returns its body. */
  String body(int stream) throws IOException {
    StringBuilder body = new StringBuilder();
    Frame frame;
    do {
      frame = receive();
      if (frame.stream() == stream && frame.type() == DATA) {
        body.append(new String(frame.payload(), US_ASCII));
      }
    } while (frame.stream() != stream || !frame.endsStream());
    return body.toString();
  }

  private Frame receive() throws IOException {
    DataInputStream in = new DataInputStream(socket.getInputStream());
    int lengthAndType = in.readInt();
    var frame =
        new Frame(
            lengthAndType & 0xff, in.readByte(), in.readInt(), in.readNBytes(lengthAndType >>> 8));
    if (frame.type() == GOAWAY) {
      byte[] payload = frame.payload();
      throw new IOException(
          "The server closed the connection with error %d: %s"
              .formatted(payload[7], new String(payload, 8, payload.length - 8, US_ASCII)));
    }
    return frame;
  }

  private void send(int type, int flags, int stream, byte[] payload) throws IOException {
    ByteBuffer frame = ByteBuffer.allocate(9 + payload.length);
    frame.putInt(payload.length << 8 | type).put((byte) flags).putInt(stream).put(payload);
    socket.getOutputStream().write(frame.array());
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
