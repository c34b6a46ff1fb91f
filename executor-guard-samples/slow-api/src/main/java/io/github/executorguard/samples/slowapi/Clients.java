package io.github.executorguard.samples.slowapi;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * HTTP clients with a connection each, driven by one thread. They share the processors with the
 * service that they measure, so they are bare sockets that understand only its answers.
 */
final class Clients {
  private static final long SECOND = 1_000_000_000;
  private static final Pattern HEAD =
      Pattern.compile("HTTP/1.1 (\\d+).*?Content-Length: (\\d+).*?\r\n\r\n", Pattern.DOTALL);

  /** How the clients behave. */
  enum Pace {
    /** One request a second each, evenly spread, and given up after that second. */
    STEADY,
    /** All at once; again at once after a success, and after one to two seconds if refused. */
    CROWD,
    /** Again at once after any answer, to have the JIT compile every path. */
    WARM_UP
  }

  private final InetSocketAddress address;
  private final byte[] request;
  private final Pace pace;
  private final Selector selector = Selector.open();
  private final List<Client> clients = new ArrayList<>();
  private final Queue<Client> due = new PriorityQueue<>(Comparator.comparingLong(c -> c.dueAt));
  private final Random jitter = new Random(1);
  private final Tally tally = new Tally();
  private long origin;

  Clients(InetSocketAddress address, String path, int count, Pace pace) throws IOException {
    this.address = address;
    this.request = ("GET " + path + " HTTP/1.1\r\nHost: localhost\r\n\r\n").getBytes(US_ASCII);
    this.pace = pace;
    for (int i = 0; i < count; i++) {
      clients.add(new Client(pace == Pace.STEADY ? SECOND * i / count : 0));
    }
  }

  /** Sends requests for this long, in the background, and then closes the connections. */
  Future<Tally> start(Duration length) {
    FutureTask<Tally> run = new FutureTask<>(() -> run(length.toNanos()));
    new Thread(run, "clients").start();
    return run;
  }

  private Tally run(long end) throws IOException {
    origin = System.nanoTime();
    due.addAll(clients);
    try (selector) {
      while (pace == Pace.STEADY ? !due.isEmpty() : now() < end) {
        while (!due.isEmpty() && due.element().dueAt <= now()) {
          due.remove().act(end);
        }
        long wakeAt = due.isEmpty() ? end : due.element().dueAt;
        selector.select(Math.max(1, (wakeAt - now()) / 1_000_000));
        for (SelectionKey key : selector.selectedKeys()) {
          ((Client) key.attachment()).read();
        }
        selector.selectedKeys().clear();
      }
    } finally {
      for (Client client : clients) {
        tally.unanswered += client.waiting ? 1 : 0;
        client.channel.close();
      }
    }
    return tally;
  }

  private long now() {
    return System.nanoTime() - origin;
  }

  private final class Client {
    final ByteBuffer answer = ByteBuffer.allocate(1024);
    SocketChannel channel = connect();
    boolean waiting;
    long dueAt;
    long sentAt;

    Client(long dueAt) throws IOException {
      this.dueAt = dueAt;
    }

    SocketChannel connect() throws IOException {
      SocketChannel opened = SocketChannel.open(address);
      opened.configureBlocking(false).register(selector, SelectionKey.OP_READ, this);
      return opened;
    }

    void reconnect() throws IOException {
      channel.close();
      channel = connect();
    }

    void act(long end) throws IOException {
      if (waiting) {
        waiting = false;
        tally.unanswered++;
        reconnect();
      }
      if (dueAt < end) {
        answer.clear();
        waiting = true;
        sentAt = now();
        channel.write(ByteBuffer.wrap(request));
        if (pace == Pace.STEADY) {
          schedule(dueAt + SECOND);
        }
      }
    }

    void read() throws IOException {
      if (channel.read(answer) < 0) {
        throw new IOException("The service closed a connection without an answer");
      }
      String text = new String(answer.array(), 0, answer.position(), US_ASCII);
      Matcher head = HEAD.matcher(text);
      if (!head.lookingAt() || text.length() < head.end() + Integer.parseInt(head.group(2))) {
        return;
      }
      int status = Integer.parseInt(head.group(1));
      waiting = false;
      tally.answered(status, now() - sentAt);
      if (text.contains("Connection: close")) {
        reconnect(); // Tomcat closes the connection after a 503
      }
      if (pace != Pace.STEADY) {
        boolean backOff = pace == Pace.CROWD && status != 200;
        schedule(now() + (backOff ? SECOND + jitter.nextLong(SECOND) : 0));
      }
    }

    void schedule(long at) {
      dueAt = at;
      due.add(this);
    }
  }
}
