package io.sketchcube.spark.expression;

import static java.util.stream.Collectors.toList;

import io.sketchcube.function.SqlType;
import io.sketchcube.function.SqlType.Kind;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Shims;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Translates types, and results, between Spark and the catalog. */
public final class SparkTypes {
  private SparkTypes() {}

  static SqlType of(Expression argument) {
    if (argument instanceof Attribute) {
      // Spark reads a CHAR column as a padded STRING, and keeps its real type aside.
      DataType declared =
          Scala.orNull(CharVarcharUtils.getRawType(((Attribute) argument).metadata()));
      if (declared instanceof CharType && !Shims.isCollated(argument.dataType())) {
        return SqlType.of(Kind.CHAR, declared.sql());
      }
    }
    return of(argument.dataType());
  }

  private static SqlType of(DataType type) {
    if (type instanceof ArrayType) {
      return SqlType.arrayOf(of(((ArrayType) type).elementType()));
    }
    if (type instanceof StructType) {
      StructField[] fields = ((StructType) type).fields();
      return SqlType.structOf(
          Arrays.stream(fields).map(StructField::name).collect(toList()),
          Arrays.stream(fields).map(field -> of(field.dataType())).collect(toList()));
    }
    return SqlType.of(
        Shims.isCollated(type) ? Kind.COLLATED_STRING : ValueReader.kind(type), type.sql());
  }

  static DataType toSpark(SqlType type) {
    switch (type.kind()) {
      case BOOLEAN:
        return DataTypes.BooleanType;
      case INTEGER:
        return DataTypes.LongType;
      case FLOATING:
        return DataTypes.DoubleType;
      case STRING:
        return DataTypes.StringType;
      case BINARY:
        return DataTypes.BinaryType;
      case ARRAY:
        return new ArrayType(toSpark(type.element()), false);
      case STRUCT:
        List<StructField> fields = new ArrayList<>();
        type.fields()
            .forEach((name, field) ->
                fields.add(DataTypes.createStructField(name, toSpark(field), true)));
        return DataTypes.createStructType(fields);
      default:
        throw new IllegalArgumentException("no function returns " + type);
    }
  }

  /** Converts a function's result to Catalyst's representation, which may reuse its arrays. */
  public static @Nullable Object toCatalyst(@Nullable Object result) {
    if (result instanceof String) {
      return UTF8String.fromString((String) result);
    }
    if (result instanceof long[]) {
      return UnsafeArrayData.fromPrimitiveArray((long[]) result);
    }
    if (result instanceof byte[][]) {
      return new GenericArrayData((Object[]) result);
    }
    if (result instanceof Object[]) {
      @Nullable Object[] fields = (Object[]) result;
      for (int i = 0; i < fields.length; i++) {
        fields[i] = toCatalyst(fields[i]);
      }
      return new GenericInternalRow(fields);
    }
    return result;
  }
}
