package io.github.executorguard.internal.boot.servlet;

import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.springframework.orm.jpa.EntityManagerFactoryUtils;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ObjectUtils;
import org.springframework.web.context.request.RequestAttributes;

/**
 * Keeps JPA's open-in-view working for a guarded controller. The request's own entity manager is
 * closed with the request, which a task may outlive, so the task gets another. That one passes to
 * the request only when the task is done with it, and so never has two threads.
 */
final class OpenInView {
  private final List<EntityManagerFactory> factories;
  private final Deque<EntityManagerFactory> opened = new ArrayDeque<>();

  /** Notes the persistence units that are open on this thread, the caller's. */
  OpenInView() {
    factories =
        TransactionSynchronizationManager.getResourceMap().keySet().stream()
            .filter(EntityManagerFactory.class::isInstance)
            .map(EntityManagerFactory.class::cast)
            .toList();
  }

  /** Opens them on the task's thread, unless that is the caller's. */
  void open() {
    for (EntityManagerFactory factory : factories) {
      if (!TransactionSynchronizationManager.hasResource(factory)) {
        TransactionSynchronizationManager.bindResource(
            factory, new EntityManagerHolder(factory.createEntityManager()));
        opened.push(factory);
      }
    }
  }

  /** Takes them off the task's thread, to be closed when the attributes' request ends. */
  void handTo(RequestAttributes attributes) {
    for (EntityManagerFactory factory : opened) {
      EntityManager manager =
          ((EntityManagerHolder) TransactionSynchronizationManager.unbindResource(factory))
              .getEntityManager();
      attributes.registerDestructionCallback(
          ObjectUtils.identityToString(manager),
          () -> EntityManagerFactoryUtils.closeEntityManager(manager),
          RequestAttributes.SCOPE_REQUEST);
    }
  }
}
