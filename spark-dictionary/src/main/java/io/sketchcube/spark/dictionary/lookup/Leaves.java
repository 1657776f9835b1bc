package io.sketchcube.spark.dictionary.lookup;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The atomic parts of a type, in the order in which SQL writes them. */
final class Leaves {
  private Leaves() {}

  static List<DataType> of(DataType type) {
    List<DataType> leaves = new ArrayList<>();

    replace(
        type,
        leaf -> {
          leaves.add(leaf);
          return leaf;
        });
    return leaves;
  }

  static DataType replace(DataType type, UnaryOperator<DataType> change) {
    if (type instanceof ArrayType) {
      ArrayType array = (ArrayType) type;
      return new ArrayType(replace(array.elementType(), change), array.containsNull());
    }
    if (type instanceof MapType) {
      MapType map = (MapType) type;
      return new MapType(
          replace(map.keyType(), change),
          replace(map.valueType(), change),
          map.valueContainsNull());
    }
    if (!(type instanceof StructType)) {
      return change.apply(type);
    }
    StructField[] fields = ((StructType) type).fields().clone();
    for (int i = 0; i < fields.length; i++) {
      StructField old = fields[i];
      fields[i] =
          new StructField(
              old.name(), replace(old.dataType(), change), old.nullable(), old.metadata());
    }
    return new StructType(fields);
  }
}
