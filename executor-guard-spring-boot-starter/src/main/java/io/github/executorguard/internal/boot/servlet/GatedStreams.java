package io.github.executorguard.internal.boot.servlet;

import static io.github.executorguard.internal.boot.servlet.AccessGate.Access.READ;
import static io.github.executorguard.internal.boot.servlet.AccessGate.Access.RECEIVE;
import static io.github.executorguard.internal.boot.servlet.AccessGate.Access.RESPOND;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.Writer;

/** The bodies of a request and its response, behind the gate. */
final class GatedStreams {
  private GatedStreams() {}

  static ServletInputStream input(ServletInputStream in, AccessGate gate) {
    return new ServletInputStream() {
      @Override
      public int read() throws IOException {
        return gate.pass(RECEIVE, () -> in.read());
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        return gate.pass(RECEIVE, () -> in.read(bytes, offset, length));
      }

      @Override
      public int available() throws IOException {
        return gate.pass(RECEIVE, in::available);
      }

      @Override
      public boolean isFinished() {
        return gate.pass(READ, in::isFinished);
      }

      @Override
      public boolean isReady() {
        return gate.pass(RECEIVE, in::isReady);
      }

      @Override
      public void setReadListener(ReadListener listener) {
        gate.run(RECEIVE, () -> in.setReadListener(listener));
      }

      @Override
      public void close() throws IOException {
        gate.run(RECEIVE, in::close);
      }
    };
  }

  static ServletOutputStream output(ServletOutputStream out, AccessGate gate) {
    return new ServletOutputStream() {
      @Override
      public void write(int value) throws IOException {
        gate.send(() -> out.write(value));
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        gate.send(() -> out.write(bytes, offset, length));
      }

      @Override
      public void print(String text) throws IOException {
        gate.send(() -> out.print(text));
      }

      @Override
      public boolean isReady() {
        return gate.pass(RESPOND, out::isReady);
      }

      @Override
      public void setWriteListener(WriteListener listener) {
        gate.run(RESPOND, () -> out.setWriteListener(listener));
      }

      @Override
      public void flush() throws IOException {
        gate.send(out::flush);
      }

      @Override
      public void close() throws IOException {
        gate.send(out::close);
      }
    };
  }

  static BufferedReader reader(Reader in, AccessGate gate) {
    return new BufferedReader(
        new Reader() {
          @Override
          public int read(char[] chars, int offset, int length) throws IOException {
            return gate.pass(RECEIVE, () -> in.read(chars, offset, length));
          }

          @Override
          public boolean ready() throws IOException {
            return gate.pass(RECEIVE, in::ready);
          }

          @Override
          public void close() throws IOException {
            gate.run(RECEIVE, in::close);
          }
        });
  }

  static PrintWriter writer(PrintWriter text, AccessGate gate) {
    Writer gated =
        new Writer() {
          @Override
          public void write(char[] chars, int offset, int length) throws IOException {
            gate.send(() -> text.write(chars, offset, length));
          }

          @Override
          public void flush() throws IOException {
            gate.send(text::flush);
          }

          @Override
          public void close() throws IOException {
            gate.send(text::close);
          }
        };
    return new PrintWriter(gated) {
      @Override
      public boolean checkError() {
        return gate.isResponseBroken() || gate.pass(RESPOND, text::checkError);
      }
    };
  }
}
