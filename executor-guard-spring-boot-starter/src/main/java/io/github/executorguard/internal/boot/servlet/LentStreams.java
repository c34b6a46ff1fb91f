package io.github.executorguard.internal.boot.servlet;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.Writer;
import org.jspecify.annotations.Nullable;

/** Stand-ins for the bodies of a request and its response. None buffers anything. */
final class LentStreams {
  private static final String REQUEST = "the request's body";
  private static final String RESPONSE = "the response's body";

  private LentStreams() {}

  static final class Input extends ServletInputStream {
    private final ServletInputStream in;
    private final Lease lease;

    Input(ServletInputStream in, Lease lease) {
      this.in = in;
      this.lease = lease;
    }

    @Override
    public int read() throws IOException {
      return lease.get(REQUEST, () -> in.read());
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return lease.get(REQUEST, () -> in.read(bytes, offset, length));
    }

    @Override
    public int available() throws IOException {
      return lease.get(REQUEST, in::available);
    }

    @Override
    public boolean isFinished() {
      return lease.get(REQUEST, in::isFinished);
    }

    @Override
    public boolean isReady() {
      return lease.get(REQUEST, in::isReady);
    }

    @Override
    public void setReadListener(ReadListener listener) {
      lease.run(REQUEST, () -> in.setReadListener(listener));
    }

    @Override
    public void close() throws IOException {
      lease.run(REQUEST, in::close);
    }
  }

  static final class Output extends ServletOutputStream {
    private final ServletOutputStream out;
    private final Lease lease;

    Output(ServletOutputStream out, Lease lease) {
      this.out = out;
      this.lease = lease;
    }

    @Override
    public void write(int value) throws IOException {
      lease.run(RESPONSE, () -> out.write(value));
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      lease.run(RESPONSE, () -> out.write(bytes, offset, length));
    }

    @Override
    public void print(String text) throws IOException {
      lease.run(RESPONSE, () -> out.print(text));
    }

    @Override
    public boolean isReady() {
      return lease.get(RESPONSE, out::isReady);
    }

    @Override
    public void setWriteListener(WriteListener listener) {
      lease.run(RESPONSE, () -> out.setWriteListener(listener));
    }

    @Override
    public void flush() throws IOException {
      lease.run(RESPONSE, out::flush);
    }

    @Override
    public void close() throws IOException {
      lease.run(RESPONSE, out::close);
    }
  }

  static final class TextInput extends BufferedReader {
    private final BufferedReader in;
    private final Lease lease;

    TextInput(BufferedReader in, Lease lease) {
      super(Reader.nullReader(), 1);
      this.in = in;
      this.lease = lease;
    }

    @Override
    public int read() throws IOException {
      return lease.get(REQUEST, () -> in.read());
    }

    @Override
    public int read(char[] chars, int offset, int length) throws IOException {
      return lease.get(REQUEST, () -> in.read(chars, offset, length));
    }

    @Override
    public @Nullable String readLine() throws IOException {
      return lease.<@Nullable String, IOException>get(REQUEST, in::readLine);
    }

    @Override
    public long skip(long count) throws IOException {
      return lease.get(REQUEST, () -> in.skip(count));
    }

    @Override
    public boolean ready() throws IOException {
      return lease.get(REQUEST, in::ready);
    }

    @Override
    public void mark(int limit) throws IOException {
      lease.run(REQUEST, () -> in.mark(limit));
    }

    @Override
    public void reset() throws IOException {
      lease.run(REQUEST, in::reset);
    }

    @Override
    public void close() throws IOException {
      lease.run(REQUEST, in::close);
    }
  }

  static final class TextOutput extends PrintWriter {
    private final PrintWriter writer;
    private final Lease lease;

    TextOutput(PrintWriter writer, Lease lease) {
      super(
          new Writer() {
            @Override
            public void write(char[] chars, int offset, int length) {
              lease.run(RESPONSE, () -> writer.write(chars, offset, length));
            }

            @Override
            public void flush() {
              lease.run(RESPONSE, writer::flush);
            }

            @Override
            public void close() {
              lease.run(RESPONSE, writer::close);
            }
          });
      this.writer = writer;
      this.lease = lease;
    }

    @Override
    public boolean checkError() {
      return lease.get(RESPONSE, writer::checkError);
    }
  }
}
