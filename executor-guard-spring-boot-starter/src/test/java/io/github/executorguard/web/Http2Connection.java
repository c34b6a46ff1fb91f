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
  private static final int ACK = 1;
  private static final int END_STREAM = 1;
  private static final int END_HEADERS = 4;
  private static final byte CANCEL = 8;

  private final Socket socket;

  Http2Connection(Server server) throws IOException {
    socket = server.open("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");
    socket.setTcpNoDelay(true);
    send(SETTINGS, 0, 0, new byte[0]);
    // The server's first frame is its own settings.
    DataInputStream in = new DataInputStream(socket.getInputStream());
    in.skipNBytes(5 + (in.readInt() >>> 8));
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

  /** Reads until the stream's response has ended, and returns its body. */
  String body(int stream) throws IOException {
    DataInputStream in = new DataInputStream(socket.getInputStream());
    StringBuilder body = new StringBuilder();
    while (true) {
      int lengthAndType = in.readInt();
      int type = lengthAndType & 0xff;
      int flags = in.readByte();
      boolean wanted = in.readInt() == stream;
      byte[] payload = in.readNBytes(lengthAndType >>> 8);
      if (wanted && type == DATA) {
        body.append(new String(payload, US_ASCII));
      }
      if (wanted && (type == RST_STREAM || (type <= HEADERS && (flags & END_STREAM) != 0))) {
        return body.toString();
      }
    }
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
