package io.sketchcube.spark.interop;

import static java.util.stream.Collectors.toList;

import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Nil$;

/**
 * Converts collections. Scala's immutable {@code List} is a {@code Seq} in the sense of both 2.12
 * and 2.13, so passing and returning it lets one source compile against either.
 */
public final class Scala {
  private Scala() {}

  @SuppressWarnings("unchecked") // Nil is the empty list of every type.
  public static <T> scala.collection.immutable.List<T> seq(List<? extends T> items) {
    scala.collection.immutable.List<T> list =
        (scala.collection.immutable.List<T>) (Object) Nil$.MODULE$;
    for (int i = items.size() - 1; i >= 0; i--) {
      list = list.$colon$colon(items.get(i));
    }
    return list;
  }

  @SafeVarargs
  @SuppressWarnings("varargs") // The array is only read.
  public static <T> scala.collection.immutable.List<T> seqOf(T... items) {
    return seq(Arrays.asList(items));
  }

  public static <T> List<T> list(scala.collection.Iterable<? extends T> items) {
    List<T> list = new ArrayList<>();
    for (scala.collection.Iterator<? extends T> each = items.iterator(); each.hasNext(); ) {
      list.add(each.next());
    }
    return list;
  }

  public static <K, V> Map<K, V> map(scala.collection.Map<K, V> entries) {
    Map<K, V> map = new LinkedHashMap<>();
    for (scala.Tuple2<K, V> entry : Scala.<scala.Tuple2<K, V>>list(entries)) {
      map.put(entry._1(), entry._2());
    }
    return map;
  }

  public static <K, V> scala.collection.immutable.Map<K, V> scalaMap(Map<K, V> entries) {
    scala.collection.immutable.Map<K, V> map = scala.collection.immutable.Map$.MODULE$.empty();
    for (Map.Entry<K, V> entry : entries.entrySet()) {
      map = updated(map, entry.getKey(), entry.getValue());
    }
    return map;
  }

  /** The map with one more entry. One that ignores case still does. */
  @SuppressWarnings("unchecked") // In Scala 2.13, Java sees + as returning a raw map.
  public static <K, V> scala.collection.immutable.Map<K, V> updated(
      scala.collection.immutable.Map<K, V> map, K key, V value) {
    return map.$plus(new scala.Tuple2<>(key, value));
  }

  public static <T> @Nullable T orNull(Option<T> option) {
    return option.isDefined() ? option.get() : null;
  }

  public static <T> scala.collection.Iterator<T> iterator(Iterator<T> items) {
    return new scala.collection.AbstractIterator<T>() {
      @Override
      public boolean hasNext() {
        return items.hasNext();
      }

      @Override
      public T next() {
        return items.next();
      }
    };
  }

  /**
   * Constructs a case class from values by their parameters' names. The other parameters, which
   * differ between Spark versions, take their defaults.
   */
  public static <T> T construct(Class<T> type, Map<String, Object> named) {
    Constructor<?> constructor = type.getConstructors()[0];
    Object[] all = new Object[constructor.getParameterCount()];
    try {
      for (int i = 0; i < all.length; i++) {
        Object given = named.get(constructor.getParameters()[i].getName());
        all[i] = given != null ? given : type.getMethod("apply$default$" + (i + 1)).invoke(null);
      }
      return type.cast(constructor.newInstance(all));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot construct a " + type.getName(), e);
    }
  }

  /**
   * Calls a method whose later parameters differ between Spark versions, and take their defaults.
   */
  public static <T> T call(Class<T> result, Object target, String name, Object... first) {
    Object[] arguments = withDefaults(target, name, first);
    if (!Foreign.has(target, name, arguments)) {
      throw new LinkageError("cannot call " + name + " of a " + target.getClass().getName());
    }
    return result.cast(Foreign.call(target, name, arguments));
  }

  /** The first arguments of a method, and then the defaults of its other parameters. */
  public static Object[] withDefaults(Object target, String name, Object... first) {
    List<@Nullable Object> all = new ArrayList<>(Arrays.asList(first));
    for (int next = first.length + 1; Foreign.has(target, name + "$default$" + next); next++) {
      all.add(Foreign.orNull(target, name + "$default$" + next));
    }
    return all.toArray();
  }

  /** A copy of a case class with some parameters changed, given as names and values in turn. */
  @SuppressWarnings("unchecked") // It has the same class.
  public static <T extends scala.Product> T copy(T original, Object... changes) {
    for (Constructor<?> constructor : original.getClass().getConstructors()) {
      List<String> names =
          Stream.of(constructor.getParameters())
              .map(java.lang.reflect.Parameter::getName)
              .collect(toList());
      if (names.size() == original.productArity()) {
        Object[] values =
            IntStream.range(0, names.size()).mapToObj(original::productElement).toArray();
        for (int i = 0; i < changes.length; i += 2) {
          values[names.indexOf((String) changes[i])] = changes[i + 1];
        }
        try {
          return (T) constructor.newInstance(values);
        } catch (ReflectiveOperationException e) {
          throw new IllegalStateException("cannot copy a " + original.productPrefix(), e);
        }
      }
    }
    throw new IllegalStateException("cannot copy a " + original.productPrefix());
  }

  /** A transformation that changes only the nodes of one type. */
  public static <T, N> scala.PartialFunction<T, T> on(Class<N> type, Function<N, T> change) {
    return total(node -> type.isInstance(node) ? change.apply(type.cast(node)) : node);
  }

  /** A partial function that is defined everywhere, as Catalyst's transformations take. */
  public static <T> scala.PartialFunction<T, T> total(UnaryOperator<T> function) {
    return new scala.runtime.AbstractPartialFunction<T, T>() {
      @Override
      public boolean isDefinedAt(T value) {
        return true;
      }

      @Override
      @SuppressWarnings("unchecked") // B1 is a supertype of T, which Java cannot say.
      public <A1 extends T, B1> B1 applyOrElse(A1 value, scala.Function1<A1, B1> otherwise) {
        return (B1) function.apply(value);
      }
    };
  }
}
