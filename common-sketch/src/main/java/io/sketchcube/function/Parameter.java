package io.sketchcube.function;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.sketchcube.SketchException;
import io.sketchcube.format.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One parameter of a SQL function. It is immutable: each modifier returns a copy. */
public final class Parameter {
  private final String name;
  private final Domain domain;
  private final @Nullable Consumer<Object> rule;
  private String javaType = "Column";
  private @Nullable Object byDefault;
  private boolean optional;
  private boolean repeated;
  private boolean constant;

  private Parameter(String name, Domain domain, @Nullable Consumer<Object> rule) {
    this.name = name;
    this.domain = domain;
    this.rule = rule;
  }

  /** Data, which may be NULL. */
  static Parameter data(String name, Domain domain) {
    return new Parameter(name, domain, null);
  }

  /**
   * A setting. It is never NULL, since the NULL result would be taken for an empty sketch. If it is
   * a constant, its rule is applied when the query is compiled.
   */
  static Parameter setting(String name, Domain domain, Consumer<Object> rule) {
    String type = domain == Domain.TEXT ? "String" : domain == Domain.NUMBER ? "double" : "Column";
    return new Parameter(name, domain, rule).with(copy -> copy.javaType = type);
  }

  static Parameter setting(String name, Domain domain) {
    return setting(name, domain, value -> {});
  }

  static Parameter atLeast(String name, long least) {
    return setting(
        name,
        Domain.INTEGER,
        value -> {
          if ((Long) value < least) {
            throw SketchException.of("%s is %s. Give %s or more", name, value, least);
          }
        });
  }

  Parameter optional() {
    return with(copy -> copy.optional = true);
  }

  /** With the value that the function takes in its absence. */
  Parameter optional(Object value) {
    return optional().with(copy -> copy.byDefault = value);
  }

  /** The Java and Python wrappers take it as a plain number, and not as a column. */
  Parameter passedAs(Class<?> type) {
    return with(copy -> copy.javaType = type.getName());
  }

  Parameter repeated() {
    return with(copy -> copy.repeated = true);
  }

  Parameter constant() {
    return with(copy -> copy.constant = true);
  }

  private Parameter with(Consumer<Parameter> change) {
    Parameter copy = new Parameter(name, domain, rule);
    copy.javaType = javaType;
    copy.byDefault = byDefault;
    copy.optional = optional;
    copy.repeated = repeated;
    copy.constant = constant;
    change.accept(copy);
    return copy;
  }

  /** Its type in the Java wrapper. */
  public String javaType() {
    return javaType;
  }

  public @Nullable Object byDefault() {
    return byDefault;
  }

  public String name() {
    return name;
  }

  /** What the parameter accepts, in words. */
  public String description() {
    return domain.description + (isConstant() ? ", constant" : "");
  }

  public boolean isOptional() {
    return optional;
  }

  /** Whether any number of further arguments of this kind may follow. */
  public boolean isRepeated() {
    return repeated;
  }

  public boolean isConstant() {
    return constant;
  }

  public boolean isSetting() {
    return rule != null;
  }

  Domain domain() {
    return domain;
  }

  void checkType(SqlType type) {
    domain.check(name, type);
  }

  void checkNotNull(Arguments arguments, int index) {
    if (arguments.isNull(index)) {
      throw new SketchException(name + " is NULL. Give " + domain.description);
    }
  }

  /** Checks a constant setting, and returns it as a Long, Double, String or list of keys. */
  Object read(Arguments arguments, int index, SqlType type) {
    checkNotNull(arguments, index);
    Object value;
    if (domain == Domain.INTEGER) {
      value = arguments.integer(index);
    } else if (domain == Domain.NUMBER) {
      value = arguments.number(index);
    } else if (domain == Domain.KEYS) {
      value = readKeys(arguments.elements(index), type.element().isText());
    } else {
      value = arguments.text(index);
    }
    requireNonNull(rule).accept(value);
    return value;
  }

  private List<Object> readKeys(Arguments elements, boolean text) {
    List<Object> keys = new ArrayList<>();
    for (int i = 0; i < elements.count(); i++) {
      if (elements.isNull(i)) {
        throw new SketchException(name + " holds a NULL, which matches no row. Leave it out");
      }
      keys.add(key(elements, i, text));
    }
    return keys;
  }

  /** A key in a form that is equal exactly when the keys' bytes or numbers are. */
  static Object key(Arguments arguments, int index, boolean text) {
    if (!text) {
      return arguments.integer(index);
    }
    Slice bytes = arguments.bytes(index);
    return new String(bytes.array(), bytes.offset(), bytes.length(), ISO_8859_1);
  }
}
