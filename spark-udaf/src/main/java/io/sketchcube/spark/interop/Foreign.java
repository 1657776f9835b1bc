package io.sketchcube.spark.interop;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.sketchcube.SketchException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.ClassUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.jspecify.annotations.Nullable;

/**
 * Calls Delta and Iceberg by name. They are optional, may come from another class loader, and
 * change their signatures between releases.
 */
public final class Foreign {
  private static final ClassValue<Map<String, List<Method>>> METHODS =
      new ClassValue<Map<String, List<Method>>>() {
        @Override
        protected Map<String, List<Method>> computeValue(Class<?> type) {
          return Stream.concat(Stream.of(type.getMethods()), Stream.of(type.getDeclaredMethods()))
              .collect(groupingBy(Method::getName));
        }
      };

  private Foreign() {}

  public static boolean is(Object value, String className) {
    return value.getClass().getName().equals(className);
  }

  public static boolean has(Object target, String method, Object... arguments) {
    return find(target, method, arguments) != null;
  }

  /** Calls a method, which is static if the target is a class. */
  public static Object call(Object target, String method, Object... arguments) {
    return requireNonNull(orNull(target, method, arguments), method);
  }

  public static @Nullable Object orNull(Object target, String name, Object... arguments) {
    Method method = find(target, name, arguments);
    if (method == null) {
      throw unknown(target, name);
    }
    try {
      method.setAccessible(true);
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      return ExceptionUtils.rethrow(e.getCause());
    } catch (IllegalAccessException e) {
      throw unknown(target, name);
    }
  }

  public static long number(Object target, String method) {
    return ((Number) call(target, method)).longValue();
  }

  /** The result of a method that gives a Java or Scala collection. */
  public static List<Object> list(Object target, String method, Object... arguments) {
    Object items = call(target, method, arguments);
    return items instanceof Collection
        ? new ArrayList<>((Collection<?>) items)
        : Scala.list((scala.collection.Iterable<?>) items);
  }

  public static Object field(Object target, String name) {
    try {
      return FieldUtils.readField(target, name, true);
    } catch (IllegalAccessException | IllegalArgumentException e) {
      throw unknown(target, name);
    }
  }

  public static void setField(Object target, String name, Object value) {
    try {
      FieldUtils.writeField(target, name, value, true);
    } catch (IllegalAccessException | IllegalArgumentException e) {
      throw unknown(target, name);
    }
  }

  /** A class of the library that an object comes from. */
  public static Class<?> type(Object neighbour, String name) {
    try {
      return Class.forName(name, true, neighbour.getClass().getClassLoader());
    } catch (ClassNotFoundException e) {
      throw unknown(neighbour, name);
    }
  }

  public static Object create(Class<?> type, Object... arguments) {
    try {
      return org.apache.commons.lang3.reflect.ConstructorUtils.invokeConstructor(type, arguments);
    } catch (InvocationTargetException e) {
      return ExceptionUtils.rethrow(e.getCause());
    } catch (ReflectiveOperationException e) {
      throw unknown(type, "constructor");
    }
  }

  private static @Nullable Method find(Object target, String name, Object[] arguments) {
    for (Method method : METHODS.get(typeOf(target)).getOrDefault(name, Collections.emptyList())) {
      if (method.getParameterCount() == arguments.length
          && (arguments.length == 0
              || ClassUtils.isAssignable(
                  ClassUtils.toClass(arguments), method.getParameterTypes()))) {
        return method;
      }
    }
    return null;
  }

  private static Class<?> typeOf(Object target) {
    return target instanceof Class ? (Class<?>) target : target.getClass();
  }

  private static SketchException unknown(Object target, String member) {
    return SketchException.of(
        "this release of %s lacks the %s that Sketchcube needs. Use one that docs/sources.md names",
        typeOf(target).getName(), member);
  }
}
