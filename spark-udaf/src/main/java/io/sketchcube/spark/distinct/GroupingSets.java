package io.sketchcube.spark.distinct;

import static java.util.stream.Collectors.toList;

import io.sketchcube.spark.aggregate.AggregateParts;
import io.sketchcube.spark.aggregate.GroupTable;
import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Trees;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * The grouping sets of an aggregation, of which a plain GROUP BY has one. Each says what stands in
 * every output key: a reference to one of the finest keys, or a constant.
 */
final class GroupingSets implements Serializable {
  static final int ALL = -1;

  /** A table that must be split by set opens a file for each. */
  private static final int MAX_SETS = 256;

  final List<DataType> keyTypes;
  private final List<List<Expression>> sets;
  private final BitSet[] keys;
  private final BitSet common = new BitSet();

  GroupingSets(List<DataType> keyTypes, List<List<Expression>> sets) {
    this.keyTypes = keyTypes;
    this.sets = sets;
    this.keys = new BitSet[sets.size()];
    common.set(0, keyTypes.size());
    for (int set = 0; set < keys.length; set++) {
      keys[set] = new BitSet();
      for (Expression value : sets.get(set)) {
        if (value instanceof BoundReference) {
          keys[set].set(((BoundReference) value).ordinal());
        }
      }
      common.and(keys[set]);
    }
  }

  /** The one set of a plain GROUP BY. */
  static List<List<Expression>> plain(List<Attribute> keys) {
    return Collections.singletonList(new ArrayList<>(GroupTable.bind(keys, keys)));
  }

  /**
   * Reads the sets from the Expand that Spark puts beneath ROLLUP and its kin, and adds the finest
   * keys to a list. It returns null if the Expand does more than that.
   */
  static @Nullable List<List<Expression>> of(
      Expand expand, AggregateParts parts, List<Attribute> finest) {
    List<List<Expression>> rows =
        Scala.list(expand.projections()).stream().map(Scala::<Expression>list).collect(toList());
    List<ExprId> ids =
        Scala.<Attribute>list(expand.output()).stream().map(Attribute::exprId).collect(toList());
    for (AggregateExpression call : parts.calls) {
      for (Attribute used : Trees.collect((Expression) call, Attribute.class)) {
        int column = ids.indexOf(used.exprId());
        if (column < 0 || !rows.stream().allMatch(row -> row.get(column).semanticEquals(used))) {
          return null;
        }
      }
    }
    List<List<Expression>> sets = new ArrayList<>();
    for (List<Expression> row : rows) {
      List<Expression> set = new ArrayList<>();
      for (NamedExpression key : parts.keys) {
        Expression value = key instanceof Attribute ? row.get(ids.indexOf(key.exprId())) : null;
        if (value instanceof Attribute) {
          if (finest.stream().noneMatch(value::semanticEquals)) {
            finest.add((Attribute) value);
          }
          set.add(GroupTable.bind(value, finest));
        } else if (value instanceof Literal) {
          set.add(value);
        } else {
          return null;
        }
      }
      sets.add(set);
    }
    return sets.size() > 1 && sets.size() <= MAX_SETS && shareNoGroup(sets) ? sets : null;
  }

  /** Whether the keys that are constant in every set, such as the grouping id, tell them apart. */
  private static boolean shareNoGroup(List<List<Expression>> sets) {
    List<Integer> labels =
        IntStream.range(0, sets.get(0).size())
            .filter(key -> sets.stream().allMatch(set -> set.get(key) instanceof Literal))
            .boxed()
            .collect(toList());
    return sets.stream()
            .map(set -> labels.stream().map(set::get).collect(toList()))
            .distinct()
            .count()
        == sets.size();
  }

  int size() {
    return sets.size();
  }

  boolean isCommon(int key) {
    return common.get(key);
  }

  /** A finest key with NULL for all that a set leaves out. */
  InternalRow key(int set, InternalRow finest) {
    return only(keys[set], finest);
  }

  /** The same for all that any set leaves out. */
  InternalRow commonKey(InternalRow finest) {
    return only(common, finest);
  }

  private InternalRow only(BitSet kept, InternalRow finest) {
    Object[] values = new Object[keyTypes.size()];
    for (int i = kept.nextSetBit(0); i >= 0; i = kept.nextSetBit(i + 1)) {
      if (!finest.isNullAt(i)) {
        values[i] = finest.get(i, keyTypes.get(i));
      }
    }
    return new GenericInternalRow(values);
  }

  /** The output keys of a group of a set. */
  InternalRow output(int set, InternalRow key) {
    if (sets.size() == 1) {
      return key;
    }
    List<Expression> columns = sets.get(set);
    Object[] values = new Object[columns.size()];
    Arrays.setAll(values, i -> columns.get(i).eval(key));
    return new GenericInternalRow(values);
  }
}
