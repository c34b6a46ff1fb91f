package io.github.executorguard.internal.boot.durable.payload;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/**
 * Compares an argument with the copy that was read back from its JSON. It goes by classes and
 * fields, since an application's {@code equals} may look at an id alone.
 */
final class ValueComparison {
  private static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          List<Field> fields = new ArrayList<>();
          ReflectionUtils.doWithFields(type, fields::add, field -> isStored(type, field));
          return List.copyOf(fields);
        }
      };

  private final Json json;
  private @Nullable String change;

  ValueComparison(Json json) {
    this.json = json;
  }

  /** Leaves out what the application has said is not to be stored. */
  private static boolean isStored(Class<?> type, Field field) {
    String name = field.getName();
    String suffix = StringUtils.capitalize(name);
    JsonIgnoreProperties ignored = AnnotationUtils.findAnnotation(type, JsonIgnoreProperties.class);
    return (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
        && !field.isSynthetic()
        && !isJdk(field.getDeclaringClass())
        && (ignored == null || !List.of(ignored.value()).contains(name))
        && !field.isAnnotationPresent(JsonIgnore.class)
        && Stream.of(name, "get" + suffix, "is" + suffix)
            .map(getter -> ReflectionUtils.findMethod(type, getter))
            .filter(Objects::nonNull)
            .noneMatch(getter -> AnnotationUtils.findAnnotation(getter, JsonIgnore.class) != null)
        && field.trySetAccessible();
  }

  private static boolean isJdk(Class<?> type) {
    return type.getModule().isNamed() && type.getModule().getName().startsWith("java.");
  }

  /** Names the types of the first value that differs, and never its content. Null if none does. */
  @Nullable String findChange(@Nullable Object sent, @Nullable Object copy) {
    return same(sent, copy) ? null : change;
  }

  private boolean same(@Nullable Object sent, @Nullable Object copy) {
    boolean same =
        (sent == null || copy == null) ? Objects.equals(sent, copy) : sameContent(sent, copy);
    if (same) {
      change = null;
    } else if (change == null) {
      change = "a %s arrives as a different %s".formatted(typeOf(sent), typeOf(copy));
    }
    return same;
  }

  private static String typeOf(@Nullable Object value) {
    return value == null ? "null" : value.getClass().getName();
  }

  private boolean sameContent(Object sent, Object copy) {
    Class<?> type = sent.getClass();
    if (sent instanceof Map<?, ?> one && copy instanceof Map<?, ?> other) {
      return sameElements(one, other, one.entrySet(), other.entrySet());
    }
    if (sent instanceof Collection<?> one && copy instanceof Collection<?> other) {
      return sameElements(one, other, one, other);
    }
    if (sent instanceof Map.Entry<?, ?> one && copy instanceof Map.Entry<?, ?> other) {
      return same(one.getKey(), other.getKey()) && same(one.getValue(), other.getValue());
    }
    if (type != copy.getClass()) {
      return false;
    }
    if (sent instanceof Optional<?> one && copy instanceof Optional<?> other) {
      return same(one.orElse(null), other.orElse(null));
    }
    if (sent instanceof Object[] one && copy instanceof Object[] other) {
      return inOrder(Arrays.asList(one), Arrays.asList(other));
    }
    if (type.isArray() || sent instanceof Enum<?> || isJdk(type)) {
      // Some of the JDK's values, such as AtomicLong, have no equals.
      return Objects.deepEquals(sent, copy) || (hasNoEquals(type) && sameJson(sent, copy));
    }
    return sameFields(sent, copy);
  }

  private static boolean hasNoEquals(Class<?> type) {
    return ClassUtils.getMethod(type, "equals", Object.class).getDeclaringClass() == Object.class;
  }

  private boolean sameFields(Object sent, Object copy) {
    for (Field field : FIELDS.get(sent.getClass())) {
      if (!same(ReflectionUtils.getField(field, sent), ReflectionUtils.getField(field, copy))) {
        return false;
      }
    }
    return true;
  }

  /** A container may arrive as another implementation, with the same elements and order. */
  private boolean sameElements(Object sent, Object copy, Collection<?> ones, Collection<?> others) {
    boolean unordered =
        (sent instanceof Set || sent instanceof Map)
            && !(sent instanceof LinkedHashSet || sent instanceof LinkedHashMap)
            && !(sent instanceof SortedSet || sent instanceof SortedMap);
    return Objects.equals(comparatorOf(sent), comparatorOf(copy))
        && (inOrder(ones, others) || (unordered && inAnyOrder(ones, others)))
        && (sent.getClass() != copy.getClass() || sameFields(sent, copy));
  }

  private static @Nullable Comparator<?> comparatorOf(Object container) {
    // Its order is not the one it is written in, so it must arrive as a priority queue.
    if (container instanceof PriorityQueue<?> queue) {
      return orNatural(queue.comparator());
    }
    if (container instanceof PriorityBlockingQueue<?> queue) {
      return orNatural(queue.comparator());
    }
    return container instanceof SortedSet<?> set
        ? set.comparator()
        : container instanceof SortedMap<?, ?> map ? map.comparator() : null;
  }

  private static Comparator<?> orNatural(@Nullable Comparator<?> comparator) {
    return comparator != null ? comparator : Comparator.naturalOrder();
  }

  private boolean inOrder(Collection<?> ones, Collection<?> others) {
    Iterator<?> other = others.iterator();
    return ones.size() == others.size() && ones.stream().allMatch(one -> same(one, other.next()));
  }

  /** Sorting by hash code pairs the elements up, unless their classes define none. */
  @SuppressWarnings("JdkObsolete") // elements are removed as the list is walked
  private boolean inAnyOrder(Collection<?> ones, Collection<?> others) {
    Comparator<Object> byHash = Comparator.comparingInt(Objects::hashCode);
    Collection<Object> unmatched = new LinkedList<>(others.stream().sorted(byHash).toList());
    for (Object one : ones.stream().sorted(byHash).toList()) {
      Iterator<Object> candidates = unmatched.iterator();
      do {
        if (!candidates.hasNext()) {
          return false;
        }
      } while (!same(one, candidates.next()));
      candidates.remove();
    }
    return unmatched.isEmpty();
  }

  private boolean sameJson(Object sent, Object copy) {
    return Arrays.equals(toJson(sent), toJson(copy));
  }

  private byte[] toJson(Object value) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      json.write(value, value.getClass(), out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }
}
