package io.sketchcube.function;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * The Python wrappers follow from the declarations. {@code -Dsketchcube.regenerate} writes them.
 */
class PythonFunctionsTest {
  private static final String HEAD =
      """
      \"""The SQL functions as `Column` functions. They also work over Spark Connect.

      Where a column is expected, a string is a column's name, as in `pyspark.sql.functions`.
      Generated from the declarations; CONTRIBUTING.md has the command.
      \"""

      from collections.abc import Sequence
      from datetime import date
      from typing import Optional, Union

      from pyspark.sql import Column
      from pyspark.sql.functions import array as _array
      from pyspark.sql.functions import call_function, lit

      ColumnOrName = Union[Column, str]
      Integer = Union[Column, str, int]
      Keys = Union[Column, Sequence[str], Sequence[int], Sequence[date]]


      def _integer(value: Integer) -> ColumnOrName:
          return lit(value) if isinstance(value, int) else value


      def _keys(keys: Keys) -> Column:
          return keys if isinstance(keys, Column) else _array(*[lit(key) for key in keys])
      """;

  @Test
  void theModuleIsCurrent() throws IOException {
    String module =
        Catalog.inSpark().stream().map(PythonFunctionsTest::wrapper).collect(joining("", HEAD, ""));
    Path file = Path.of("../python/src/sketchcube/functions.py");
    if (Boolean.getBoolean("sketchcube.regenerate")) {
      Files.writeString(file, module);
    }
    assertThat(file).content(UTF_8).isEqualTo(module);
  }

  private static String wrapper(SqlFunction function) {
    List<String> parameters = new ArrayList<>();
    List<String> arguments = new ArrayList<>();
    for (Parameter parameter : function.parameters()) {
      String name = parameter.name().equals("from") ? "start" : parameter.name();
      String type = type(parameter);
      String argument =
          switch (type) {
            case "ColumnOrName" -> name;
            case "Integer" -> "_integer(" + name + ")";
            case "Keys" -> "_keys(" + name + ")";
            default -> "lit(" + name + ")";
          };
      Object byDefault = parameter.byDefault();
      if (byDefault != null) {
        type += " = " + (byDefault instanceof String ? "\"" + byDefault + "\"" : byDefault);
      } else if (parameter.isOptional()) {
        type = "Optional[" + type + "] = None";
        argument = "*([] if %s is None else [%s])".formatted(name, argument);
      }
      parameters.add(name + ": " + type + (parameter.isRepeated() ? ", *more: " + type : ""));
      arguments.add(argument + (parameter.isRepeated() ? ", *more" : ""));
    }
    return "\n\ndef %s(%s) -> Column:\n    \"\"\"%s\"\"\"\n    return call_function(\"%1$s\", %s)\n"
        .formatted(
            function.name(),
            String.join(", ", parameters),
            docstring(function),
            String.join(", ", arguments));
  }

  private static String type(Parameter parameter) {
    return switch (parameter.javaType()) {
      case "String" -> "str";
      case "double" -> "float";
      case "int", "long" -> "int";
      default ->
          switch (parameter.domain()) {
            case INTEGER, ID -> "Integer";
            case KEYS -> "Keys";
            default -> "ColumnOrName";
          };
    };
  }

  /** The first sentence, wrapped as ruff leaves it. */
  private static String docstring(SqlFunction function) {
    String sentence = function.description().split("(?<=\\.) ", 2)[0];
    sentence += function.shape() == SqlFunction.Shape.AGGREGATE ? " An aggregate." : "";
    return sentence.length() <= 90 ? sentence : sentence.replaceAll("(.{1,90})( |$)", "$1\n    ");
  }
}
