package io.sketchcube.spark.cube.shape;

import io.sketchcube.spark.expression.SketchScalar;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;

/**
 * The expressions whose value follows from their arguments and the session's settings alone. One
 * that a later Spark adds is not trusted until it is listed here.
 */
final class StableExpressions {
  private static final String CATALYST = "org.apache.spark.sql.catalyst.";

  /** The simple names of Catalyst's classes, in every supported Spark. */
  private static final String LISTED =
      "Abs Acos Acosh Add AddMonths AesDecrypt Alias And ApproxTopKEstimate ArrayAggregate"
          + " ArrayAppend ArrayBinarySearch ArrayCompact ArrayContains ArrayDistinct ArrayExcept"
          + " ArrayExists ArrayFilter ArrayForAll ArrayInsert ArrayIntersect ArrayJoin ArrayMax"
          + " ArrayMin ArrayPosition ArrayPrepend ArrayRemove ArrayRepeat ArraySize ArraySort"
          + " ArrayTransform ArrayUnion ArraysOverlap ArraysZip Ascii Asin Asinh AssertNotNull"
          + " AssertTrue AtLeastNNonNulls Atan Atan2 Atanh AttributeReference BRound Base64 Between"
          + " Bin BinaryPad BitLength BitmapBitPosition BitmapBucketNumber BitmapCount BitwiseAnd"
          + " BitwiseCount BitwiseGet BitwiseNot BitwiseOr BitwiseXor CaseWhen Cast"
          + " CastTimestampNTZToLong Cbrt Ceil CheckOverflow Chr Coalesce Collate Collation"
          + " CollationKey Concat ConcatWs Contains Conv ConvertTimezone Cos Cosh Cot Crc32"
          + " CreateArray CreateMap CreateNamedStruct Csc CsvToStructs DateAdd DateAddInterval"
          + " DateAddYMInterval DateDiff DateFormatClass DateFromUnixDate DateSub DatetimeSub"
          + " DayName DayOfMonth DayOfWeek DayOfYear DecimalAddNoOverflowCheck"
          + " DecimalDivideWithOverflowCheck Decode Divide DivideDTInterval DivideInterval"
          + " DivideYMInterval ElementAt Elt Encode EndsWith EqualNull EqualNullSafe EqualTo"
          + " EulerNumber Exp Expm1 Extract ExtractANSIIntervalDays ExtractANSIIntervalHours"
          + " ExtractANSIIntervalMinutes ExtractANSIIntervalMonths ExtractANSIIntervalSeconds"
          + " ExtractANSIIntervalYears ExtractIntervalDays ExtractIntervalHours"
          + " ExtractIntervalMinutes ExtractIntervalMonths ExtractIntervalSeconds"
          + " ExtractIntervalYears Factorial FindInSet Flatten Floor FormatNumber FormatString"
          + " FromUTCTimestamp FromUnixTime Get GetArrayItem GetArrayStructFields GetJsonObject"
          + " GetMapValue GetStructField GetTimestamp GreaterThan GreaterThanOrEqual Greatest Hex"
          + " HllSketchEstimate HllUnion Hour HoursOfTime Hypot ILike If In InSet InitCap"
          + " IntegralDivide IsNaN IsNotNull IsNull IsValidUTF8 IsVariantNull JsonObjectKeys"
          + " JsonToStructs KllSketchGetNBigint KllSketchGetNDouble KllSketchGetNFloat"
          + " KllSketchGetQuantileBigint KllSketchGetQuantileDouble KllSketchGetQuantileFloat"
          + " KllSketchGetRankBigint KllSketchGetRankDouble KllSketchGetRankFloat"
          + " KllSketchMergeBigint KllSketchMergeDouble KllSketchMergeFloat KllSketchToStringBigint"
          + " KllSketchToStringDouble KllSketchToStringFloat KnownNotContainsNull KnownNotNull"
          + " KnownNullable LambdaFunction LastDay Least Left Length LengthOfJsonArray LessThan"
          + " LessThanOrEqual Levenshtein Like LikeAll LikeAny Literal Log Log10 Log1p Log2"
          + " Logarithm Lower Luhncheck MakeDTInterval MakeDate MakeDecimal MakeInterval MakeTime"
          + " MakeTimestamp MakeTimestampFromDateTime MakeTimestampNTZ MakeValidUTF8 MakeYMInterval"
          + " MapConcat MapContainsKey MapEntries MapFilter MapFromArrays MapFromEntries MapKeys"
          + " MapSort MapValues MapZipWith Mask Md5 MicrosToTimestamp MillisToTimestamp Minute"
          + " MinutesOfTime Month MonthName MonthsBetween Multiply MultiplyDTInterval"
          + " MultiplyInterval MultiplyYMInterval Murmur3Hash NaNvl NamedLambdaVariable NextDay Not"
          + " NotLikeAll NotLikeAny NullIf NullIfZero Nvl Nvl2 OctetLength Or Overlay ParseJson"
          + " ParseToDate ParseToTimestamp ParseUrl Pi Pmod Pow PreciseTimestampConversion Quarter"
          + " Quote RLike RaiseError RegExpCount RegExpExtract RegExpExtractAll RegExpInStr"
          + " RegExpReplace RegExpSubStr Remainder ResolvedCollation Reverse Right Rint Round"
          + " RoundCeil RoundFloor ST_AsBinary ST_GeogFromWKB ST_GeomFromWKB ST_SetSrid ST_Srid"
          + " SchemaOfCsv SchemaOfJson SchemaOfVariant SchemaOfXml Sec Second SecondWithFraction"
          + " SecondsOfTime SecondsOfTimeWithFraction SecondsToTimestamp Sentences Sequence Sha1"
          + " Sha2 ShiftLeft ShiftRight ShiftRightUnsigned Signum Sin Sinh Size Slice SortArray"
          + " SoundEx SplitPart Sqrt StartsWith StringDecode StringInstr StringLPad StringLocate"
          + " StringRPad StringRepeat StringReplace StringSpace StringSplit StringSplitSQL"
          + " StringToMap StringTranslate StringTrim StringTrimBoth StringTrimLeft StringTrimRight"
          + " StructsToCsv StructsToJson StructsToXml Substring SubstringIndex Subtract"
          + " SubtractDates SubtractTimes SubtractTimestamps Tan Tanh ThetaDifference"
          + " ThetaIntersection ThetaSketchEstimate ThetaUnion TimeAdd TimeAddInterval TimeDiff"
          + " TimeTrunc TimestampAdd TimestampAddInterval TimestampAddYMInterval TimestampDiff"
          + " ToBinary ToCharacter ToDegrees ToJavaArray ToNumber ToPrettyString ToRadians ToTime"
          + " ToUTCTimestamp ToUnixTimestamp ToVariantObject TransformKeys TransformValues"
          + " TruncDate TruncTimestamp TryAdd TryAesDecrypt TryDivide TryElementAt TryEval"
          + " TryMakeInterval TryMakeTimestamp TryMakeTimestampFromDateTime TryMod TryMultiply"
          + " TryParseUrl TrySubtract TryToBinary TryToNumber TryUrlDecode TryValidateUTF8 TypeOf"
          + " TypedNullLiteral UnBase64 UnaryMinus UnaryPositive Unhex UnixDate UnixMicros"
          + " UnixMillis UnixSeconds UnixTimestamp UnscaledValue UnwrapUDT Upper UrlDecode"
          + " UrlEncode ValidateUTF8 VariantGet WeekDay WeekOfYear WidthBucket XPathBoolean"
          + " XPathDouble XPathFloat XPathInt XPathList XPathLong XPathShort XPathString"
          + " XmlToStructs XxHash64 Year YearOfWeek ZeroIfNull ZipWith";

  private static final Set<String> NAMES = new HashSet<>(Arrays.asList(LISTED.split(" ", -1)));

  private StableExpressions() {}

  /** Whether one node is listed, whatever its arguments are. */
  static boolean has(Expression node) {
    if (node instanceof StaticInvoke) {
      // Spark's own helpers, such as the one that pads a CHAR column.
      return ((StaticInvoke) node).staticObject().getName().startsWith(CATALYST);
    }
    return node instanceof SketchScalar
        || (node.getClass().getName().startsWith(CATALYST)
            && NAMES.contains(node.getClass().getSimpleName()));
  }
}
