package io.github.executorguard.internal.boot.servlet;

import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.EntityManagerFactoryUtils;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ObjectUtils;
import org.springframework.web.context.request.RequestAttributes;

/**
 * Lets a task use the entity managers of JPA's open-in-view while its caller waits, so that a
 * request needs one connection. An abandoned task keeps them, and the caller gets new ones.
 */
final class OpenInView {
  private final Map<EntityManagerFactory, EntityManagerHolder> holders = new HashMap<>();
  private volatile boolean leftToTask;

  /** Notes those of the calling thread that no transaction is using. */
  OpenInView() {
    TransactionSynchronizationManager.getResourceMap()
        .forEach((key, value) -> {
          if (key instanceof EntityManagerFactory factory
              && value instanceof EntityManagerHolder holder
              && !holder.isSynchronizedWithTransaction()) {
            holders.put(factory, holder);
          }
        });
  }

  <T extends @Nullable Object> T run(Callable<T> task) throws Exception {
    // A task that runs on its caller's thread has them already.
    List<EntityManagerFactory> missing =
        holders.keySet().stream()
            .filter(factory -> !TransactionSynchronizationManager.hasResource(factory))
            .toList();
    missing.forEach(key -> TransactionSynchronizationManager.bindResource(key, holders.get(key)));
    try {
      return task.call();
    } finally {
      missing.forEach(TransactionSynchronizationManager::unbindResourceIfPossible);
    }
  }

  /** Called on the caller's thread. */
  void leaveToTask(@Nullable RequestAttributes request) {
    leftToTask = true;
    for (EntityManagerFactory factory : holders.keySet()) {
      EntityManager fresh = factory.createEntityManager();
      TransactionSynchronizationManager.unbindResource(factory);
      TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(fresh));
      if (request != null) {
        // Spring closes it too, unless the request goes on asynchronously.
        request.registerDestructionCallback(
            ObjectUtils.identityToString(fresh),
            () -> EntityManagerFactoryUtils.closeEntityManager(fresh),
            RequestAttributes.SCOPE_REQUEST);
      }
    }
  }

  void closeIfLeftToTask() {
    if (leftToTask) {
      holders
          .values()
          .forEach(it -> EntityManagerFactoryUtils.closeEntityManager(it.getEntityManager()));
    }
  }
}
