package io.sketchcube.spark.cube.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.sketchcube.spark.interop.Scala;
import io.sketchcube.spark.interop.Trees;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BitwiseAnd;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** The listed partitions of a {@link PlainTable}, which are read by a condition on their values. */
final class Partitions implements Source.State {
  /** Spark sends a list to the metastore as a chain of ORs, and a longer one fails there. */
  private static final int MOST_FOR_METASTORE = 50;

  private final LogicalPlan relation;
  private final List<Attribute> columns;
  private final List<Expression> bound = new ArrayList<>();
  private final Expression id;
  private final Map<Long, Source.SegmentFiles> segments = new TreeMap<>();
  private final Map<Long, InternalRow> values = new HashMap<>();

  Partitions(LogicalPlan relation, List<Attribute> columns) {
    this.relation = relation;
    this.columns = columns;
    columns.forEach(column -> bound.add(new BoundReference(bound.size(), column.dataType(), true)));
    id = id(bound);
  }

  /** A hash of a partition's values, which is therefore safe in any path. */
  static Expression id(List<? extends Expression> values) {
    List<Expression> parts = new ArrayList<>(values);
    values.forEach(value -> parts.add(new IsNull(value)));
    return parts.isEmpty()
        ? Trees.bigint(0)
        : new BitwiseAnd(new XxHash64(Scala.seq(parts)), Trees.bigint(Long.MAX_VALUE));
  }

  /** Adds a file to the partition of some values, and returns its segment's id. */
  long add(InternalRow partition, String file) {
    long segment = (Long) id.eval(partition);
    values.computeIfAbsent(segment, key -> partition.copy());
    segments.computeIfAbsent(segment, key -> new Source.SegmentFiles()).files.add(file);
    return segment;
  }

  @Override
  public Map<Long, Source.SegmentFiles> segments() {
    return segments;
  }

  @Override
  public LogicalPlan read(Collection<Long> ids) {
    if (columns.isEmpty()) {
      return relation;
    }
    List<Expression> alternatives = new ArrayList<>();
    List<Expression> listed = new ArrayList<>();
    for (long segment : ids) {
      InternalRow row = requireNonNull(values.get(segment));
      List<Expression> literals =
          bound.stream()
              .map(column -> new Literal(column.eval(row), column.dataType()))
              .collect(toList());
      if (columns.size() == 1 && !row.isNullAt(0)) {
        listed.addAll(literals);
      } else {
        List<Expression> equal = new ArrayList<>();
        literals.forEach(value -> equal.add(new EqualNullSafe(columns.get(equal.size()), value)));
        alternatives.add(Trees.reduce(equal, And::new));
      }
    }
    if (!listed.isEmpty()) {
      Expression among = new In(columns.get(0), Scala.seq(listed));
      // Inside COALESCE a list stays in Spark, which then prunes the partitions itself.
      alternatives.add(
          listed.size() <= MOST_FOR_METASTORE
              ? among
              : new Coalesce(Scala.seqOf(among, Trees.literal(false))));
    }
    return new Filter(Trees.reduce(alternatives, Or::new), relation);
  }
}
