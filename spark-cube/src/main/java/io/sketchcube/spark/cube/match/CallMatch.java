package io.sketchcube.spark.cube.match;

import io.sketchcube.spark.cube.measure.Measure;
import io.sketchcube.spark.cube.shape.AggregateCall;
import io.sketchcube.spark.cube.shape.Outcome;
import io.sketchcube.spark.cube.shape.Reason;
import io.sketchcube.spark.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.jspecify.annotations.Nullable;

/** How a cuboid answers one call: from a measure, or else from its dimensions' stored values. */
public final class CallMatch {
  public final AggregateCall call;
  public final @Nullable Measure measure;

  /** What the call asks of rows beyond the measure's own conditions, over the stored columns. */
  public final List<Expression> conditions = new ArrayList<>();

  private CallMatch(AggregateCall call, @Nullable Measure measure) {
    this.call = call;
    this.measure = measure;
  }

  /** Takes the first of the measures that serves. */
  static Outcome<CallMatch> of(AggregateCall call, List<Measure> measures, Cuboid cuboid) {
    Outcome<Measure> asked = Measure.of("", call);
    Outcome<CallMatch> found = asked.then(wanted -> fromMeasures(wanted, measures, cuboid));
    boolean ignoresRepeats =
        asked.isDeclined()
            ? call.written.isDistinct() && call.function.prettyName().matches("sum|avg")
            : asked.get().ignoresRepeats();
    return found.isDeclined() && ignoresRepeats && followsFromDimensions(call, cuboid)
        ? Outcome.of(new CallMatch(call, null))
        : found;
  }

  private static Outcome<CallMatch> fromMeasures(
      Measure asked, List<Measure> measures, Cuboid cuboid) {
    Outcome<CallMatch> last =
        Reason.MISSING_MEASURE.because("no measure holds %s", asked.call.written);
    for (AggregateCall form = asked.call; form != null; form = form.unwrapCase()) {
      for (Measure measure : measures) {
        List<Expression> beyond = Match.remainder(form.conditions, measure.call.conditions);
        if (beyond != null && measure.answers(asked) && haveSameArguments(measure.call, form)) {
          last = new CallMatch(asked.call, measure).under(beyond, cuboid);
          if (!last.isDeclined()) {
            return last;
          }
        }
      }
    }
    return last;
  }

  private static boolean haveSameArguments(AggregateCall a, AggregateCall b) {
    return a.arguments.size() == b.arguments.size()
        && IntStream.range(0, a.arguments.size())
            .allMatch(i -> a.arguments.get(i).semanticEquals(b.arguments.get(i)));
  }

  private Outcome<CallMatch> under(List<Expression> beyond, Cuboid cuboid) {
    Outcome.Objections objections = new Outcome.Objections();
    beyond.forEach(condition -> objections.add(cuboid.translate(condition).map(conditions::add)));
    return objections.or(this);
  }

  private static boolean followsFromDimensions(AggregateCall call, Cuboid cuboid) {
    return (call.filter == null || !cuboid.translateKey(call.filter).isDeclined())
        && call.function
            .children()
            .forall(each -> !cuboid.translateKey(guarded(each, call)).isDeclined());
  }

  /** A call's argument as a column, which is computed also for the rows that its FILTER rejects. */
  public static Expression guarded(Expression argument, AggregateCall call) {
    return call.filter == null || argument instanceof Attribute || argument.references().isEmpty()
        ? argument
        : new If(call.filter, argument, Trees.nullOf(argument.dataType()));
  }
}
