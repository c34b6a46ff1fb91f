package io.github.executorguard.durable;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;

/** A loopback relay to the test's database. It can drop one statement, as a failover may. */
final class LossyRelay implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final AtomicReference<String> toLose = new AtomicReference<>();
  private final String url;
  private final int port;

  LossyRelay(String url) throws IOException {
    this.url = url;
    this.port = URI.create(url.substring("jdbc:".length())).getPort();
    inBackground(() -> {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(InetAddress.getLoopbackAddress(), port);
        sockets.addAll(List.of(client, server));
        inBackground(() -> forward(client, server));
        inBackground(() -> server.getInputStream().transferTo(client.getOutputStream()));
      }
    });
  }

  /** Has PostgreSQL's driver send each statement's text every time. */
  String url() {
    return url.replace(":" + port + "/", ":" + listener.getLocalPort() + "/")
        + "&prepareThreshold=0";
  }

  void loseNext(String text) {
    toLose.set(text);
  }

  boolean hasLost() {
    return toLose.get() == null;
  }

  private Void forward(Socket client, Socket server) throws IOException {
    byte[] bytes = new byte[8192];
    for (int n = client.getInputStream().read(bytes);
        n > 0;
        n = client.getInputStream().read(bytes)) {
      String text = toLose.get();
      if (text != null
          && new String(bytes, 0, n, UTF_8).contains(text)
          && toLose.getAndSet(null) != null) {
        break;
      }
      server.getOutputStream().write(bytes, 0, n);
    }
    return null;
  }

  private static void inBackground(Callable<?> job) {
    Thread thread = new Thread(new FutureTask<>(job));
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
