package io.github.executorguard.samples.llmusage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.springframework.web.client.RestClientException;

/** Senders that each chat without a pause, until the first chat that gets no answer. */
final class Load {
  static final int SENDERS = 8;

  private final Set<UUID> answered = ConcurrentHashMap.newKeySet();
  private final List<CompletableFuture<Void>> senders;

  Load(Client http, Map<String, String> question) {
    senders =
        Stream.generate(() ->
                CompletableFuture.runAsync(
                    () -> send(http, question), sender -> new Thread(sender).start()))
            .limit(SENDERS)
            .toList();
  }

  private void send(Client http, Map<String, String> question) {
    try {
      while (answered.size() < 1_000_000) {
        answered.add(http.chat(question));
      }
    } catch (RestClientException serverIsGone) {
      // This is how the load ends.
    }
  }

  /** Waits for so many more answers, and makes sure that every sender is still at work. */
  void awaitMore(int answers) {
    int wanted = answered.size() + answers;
    await().atMost(Sample.PATIENCE).until(() -> answered.size() >= wanted);
    assertThat(senders).noneMatch(CompletableFuture::isDone);
  }

  /** Returns the ids of the chats that were answered, once the server has gone. */
  Set<UUID> answered() throws Exception {
    for (CompletableFuture<Void> sender : senders) {
      sender.get(Sample.PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }
    return answered;
  }
}
