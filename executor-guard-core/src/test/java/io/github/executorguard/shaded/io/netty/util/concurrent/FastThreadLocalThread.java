package io.github.executorguard.shaded.io.netty.util.concurrent;

/** Has the name that Netty's thread class has once a library has shaded it. */
public class FastThreadLocalThread extends Thread {
  public FastThreadLocalThread(Runnable body) {
    super(body);
  }
}
