package io.sketchcube.spark.distinct;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Plain bitmaps for the groups that have many numbers from a narrow range, where setting a bit
 * takes the place of storing an entry. Samples of what it lets pass choose the range and the
 * groups.
 */
final class DenseWords {
  private static final int SAMPLE = 2048;
  private static final int MAX_SPAN = 1 << 24;

  /** A bitmap is allocated in pages of so many words, and {@link Groups} routes a page whole. */
  static final int PAGE_BITS = 6;

  private static final int PAGE = 1 << PAGE_BITS;

  /** A group gets its bitmap when that has at most this many words for each entry that passed. */
  private static final int WORDS_AN_ENTRY = 12;

  /** Bitmaps of more words than this in all are made only once as many entries have passed. */
  private static final long HOPEFUL_WORDS = 8 << 20;

  private static final int MAX_WAITING = 1 << 16;

  private final Bitmap none = new Bitmap(0);
  private final int thinning;

  /** By group. Each is {@link #none}, or has the {@link #span} words from {@link #first} on. */
  private Bitmap[] bitmaps = {};

  private long first;
  private int span;
  private long heapBytes;

  private int[] sampleGroups = {};
  private long[] sampleWords = {};
  private int sampled;
  private long passed;
  private long nextSample = SAMPLE;

  private int outGroup;
  private int outWord;

  /** Beyond the shuffle, a task gets only one in {@code thinning} of a range's pages. */
  DenseWords(int thinning) {
    this.thinning = thinning;
  }

  /** Takes what it has a place for from a step whose entries have one number each. */
  void takeFrom(Words step) {
    if (bitmaps.length > 0) {
      setBits(step);
    }
    passed += step.count;
    if (passed >= nextSample) {
      sample(step);
    }
  }

  private void setBits(Words step) {
    int left = 0;
    for (int i = 0; i < step.count; i++) {
      int group = step.groups[i];
      Bitmap bitmap = group < bitmaps.length ? bitmaps[group] : none;
      long at = step.words[i] - first;
      if (at >= 0 && at < bitmap.span) {
        bitmap.set(at, step.bits[i]);
      } else {
        step.groups[left] = group;
        step.words[left] = step.words[i];
        step.bits[left++] = step.bits[i];
      }
    }
    step.count = left;
  }

  private void sample(Words step) {
    if (sampled == 0) {
      sampleGroups = new int[SAMPLE];
      sampleWords = new long[SAMPLE];
    }
    int count = Math.min(step.count, SAMPLE - sampled);
    System.arraycopy(step.groups, 0, sampleGroups, sampled, count);
    System.arraycopy(step.words, 0, sampleWords, sampled, count);
    sampled += count;
    if (sampled == SAMPLE) {
      if (bitmaps.length > 0 || findRange()) {
        addBitmaps();
      }
      sampled = 0;
      nextSample = passed + passed / 2;
    }
  }

  /** Leaves out NULL and the extremes, so that a stray value does not stretch the range. */
  private boolean findRange() {
    long[] some =
        IntStream.range(0, SAMPLE / 8)
            .mapToLong(i -> sampleWords[8 * i])
            .filter(word -> word != Lanes.NULL_WORD)
            .sorted()
            .toArray();
    if (some.length < SAMPLE / 16) {
      return false;
    }
    int strays = some.length / 32;
    long width = some[some.length - 1 - strays] - some[strays];
    if (width < 0 || width > MAX_SPAN) {
      return false;
    }
    long margin = width / 12 + 1;
    first = (some[strays] - margin) & -PAGE;
    span = (int) (some[some.length - 1 - strays] + margin + PAGE - first) & -PAGE;
    return true;
  }

  private void addBitmaps() {
    // One row of a sample says little of its group.
    long words = span / thinning;
    long needed = Math.max(3, words * SAMPLE / WORDS_AN_ENTRY / passed);
    int count = 0;
    for (int i = 0; i < SAMPLE; i++) {
      if (sampleWords[i] - first >= 0 && sampleWords[i] - first < span) {
        sampleGroups[count++] = sampleGroups[i];
      }
    }
    Arrays.sort(sampleGroups, 0, count);
    int[] chosen = new int[count];
    int groups = 0;
    int rows = 0;
    for (int from = 0, to = 0; from < count; from = to) {
      while (to < count && sampleGroups[to] == sampleGroups[from]) {
        to++;
      }
      if (to - from >= needed) {
        chosen[groups++] = sampleGroups[from];
        rows += to - from;
      }
    }
    // Bitmaps for a minority of the rows save less than their mispredicted branches cost.
    if ((bitmaps.length > 0 || rows >= SAMPLE / 2)
        && groups * words <= Math.max(HOPEFUL_WORDS, passed)) {
      Arrays.stream(chosen, 0, groups).forEach(this::addBitmap);
    }
  }

  private void addBitmap(int group) {
    int known = bitmaps.length;
    if (group >= known) {
      bitmaps = Arrays.copyOf(bitmaps, Math.max(group + 1, 2 * known));
      Arrays.fill(bitmaps, known, bitmaps.length, none);
      heapBytes += 8L * (bitmaps.length - known);
    }
    if (bitmaps[group] == none) {
      bitmaps[group] = new Bitmap(span);
    }
  }

  /** Fills an empty step with the next words in use, and tells whether there were any. */
  boolean moveTo(Words step) {
    while (outGroup < bitmaps.length && step.count < Words.STEP) {
      int[] starts = bitmaps[outGroup].starts;
      long[] words = bitmaps[outGroup].words();
      int end = starts.length * PAGE;
      for (; outWord < end && step.count < Words.STEP; outWord++) {
        int start = starts[outWord >> PAGE_BITS];
        if (start == 0) {
          outWord += PAGE - 1;
        } else if (words[start + outWord % PAGE] != 0) {
          step.add(outGroup, first + outWord, words[start + outWord % PAGE]);
        }
      }
      if (outWord == end) {
        bitmaps[outGroup++] = none;
        outWord = 0;
      }
    }
    return step.count > 0;
  }

  long heapBytes() {
    return heapBytes;
  }

  /**
   * Sets bits many at a time, since one group's bitmap fits the cache where those of all do not.
   */
  private final class Bitmap {
    final int span;

    /**
     * Where in the words each page is, or 0. An array for each would cost two more cache misses.
     */
    final int[] starts;

    /** The first is in no page. */
    private long[] words = {0};

    private int used = 1;

    /** Each is a word's position, 6 bits that say where in it to set bits, and 32 of those. */
    private final long[] waiting;

    private int end;

    Bitmap(int span) {
      this.span = span;
      starts = new int[span / PAGE];
      waiting = new long[span == 0 ? 0 : Math.min(1 + span / thinning / 3, MAX_WAITING)];
      heapBytes += 4L * starts.length + 8L * waiting.length + 64;
    }

    /** The bits are those of one lane. */
    void set(long at, long bits) {
      long shift = Long.numberOfTrailingZeros(bits) & 63;
      waiting[end++] = at << 38 | shift << 32 | bits >>> shift;
      if (end == waiting.length) {
        words();
      }
    }

    long[] words() {
      for (int i = 0; i < end; i++) {
        int page = (int) (waiting[i] >>> (38 + PAGE_BITS));
        if (starts[page] == 0) {
          addPage(page);
        }
      }
      // Read in order, a bitmap reaches the cache many times faster than by the misses of its bits.
      if (end > used / 16) {
        long any = 0;
        for (int i = 0; i < used; i += 8) {
          any |= words[i];
        }
        words[0] = any;
      }
      for (int i = 0; i < end; i++) {
        long each = waiting[i];
        int at = (int) (each >>> 38);
        words[starts[at >> PAGE_BITS] + (at & (PAGE - 1))] |=
            (each & 0xFFFFFFFFL) << (each >>> 32 & 63);
      }
      end = 0;
      return words;
    }

    private void addPage(int page) {
      if (used + PAGE > words.length) {
        int expected = span / thinning + span / thinning / 8;
        heapBytes -= 8L * words.length;
        words = Arrays.copyOf(words, 1 + Math.min(span, Math.max(expected, 2 * used + PAGE)));
        heapBytes += 8L * words.length;
      }
      starts[page] = used;
      used += PAGE;
    }
  }
}
