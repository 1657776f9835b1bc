package io.sketchcube.function;

import static java.util.Objects.requireNonNull;

import io.sketchcube.SketchException;
import io.sketchcube.format.Slice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One parameter of a SQL function. It is immutable: each modifier returns a copy. */
public final class Parameter {
  private enum Trait {
    OPTIONAL,
    REPEATED,
    CONSTANT
  }

  private final String name;
  private final Domain domain;
  private final List<Trait> traits;
  private final @Nullable Consumer<Object> rule;
  private final String javaType;
  private final @Nullable Object byDefault;

  private Parameter(
      String name,
      Domain domain,
      List<Trait> traits,
      @Nullable Consumer<Object> rule,
      String javaType,
      @Nullable Object byDefault) {
    this.name = name;
    this.domain = domain;
    this.traits = traits;
    this.rule = rule;
    this.javaType = javaType;
    this.byDefault = byDefault;
  }

  /** Data, which may be NULL. */
  static Parameter data(String name, Domain domain) {
    return new Parameter(name, domain, Collections.emptyList(), null, "Column", null);
  }

  /**
   * A setting. It is never NULL, since the NULL result would be taken for an empty sketch. If it is
   * a constant, its rule is applied when the query is compiled.
   */
  static Parameter setting(String name, Domain domain, Consumer<Object> rule) {
    String javaType =
        domain == Domain.TEXT ? "String" : domain == Domain.NUMBER ? "double" : "Column";
    return new Parameter(name, domain, Collections.emptyList(), rule, javaType, null);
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
    return with(Trait.OPTIONAL);
  }

  /** With the value that the function takes in its absence. */
  Parameter optional(Object value) {
    return new Parameter(name, domain, traits, rule, javaType, value).optional();
  }

  /** The Java and Python wrappers take it as a plain number, and not as a column. */
  Parameter passedAs(Class<?> type) {
    return new Parameter(name, domain, traits, rule, type.getName(), byDefault);
  }

  Parameter repeated() {
    return with(Trait.REPEATED);
  }

  Parameter constant() {
    return with(Trait.CONSTANT);
  }

  private Parameter with(Trait trait) {
    List<Trait> more = new ArrayList<>(traits);
    more.add(trait);
    return new Parameter(name, domain, more, rule, javaType, byDefault);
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
    return traits.contains(Trait.OPTIONAL);
  }

  /** Whether any number of further arguments of this kind may follow. */
  public boolean isRepeated() {
    return traits.contains(Trait.REPEATED);
  }

  public boolean isConstant() {
    return traits.contains(Trait.CONSTANT);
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
    return new String(
        bytes.array(),
        bytes.offset(),
        bytes.length(),
        java.nio.charset.StandardCharsets.ISO_8859_1);
  }
}
