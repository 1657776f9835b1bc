package io.sketchcube.spark.distinct;

import io.sketchcube.spark.aggregate.KeyIndex;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * The (group, value) pairs of one counted column, in piles by their hash. Equal pairs are in one
 * pile, and a pile is small enough for an {@link EntrySet} of it to stay in the cache.
 *
 * <p>A pile is a list of pages, whose first word says where their entries end. An entry is a word
 * of the value's hash and the group, a word of {@link Lanes}, and the value: one word for a number,
 * or those of {@link PackedBytes}, whose tag is the lower half of the second word.
 */
final class Entries {
  /** What the values are. */
  enum Kind {
    NUMBERS,
    BYTES,
    /** The other aggregates' partial results, as bytes. Each counts, even if it repeats. */
    STATES
  }

  static final int FIRST = 1;
  private static final int MIN_PAGE = 16;

  /** Small enough for all piles' open pages to stay cached, and large enough to be read quickly. */
  private static final int PAGE = 385;

  private static final int PAGE_OVERHEAD = 24;
  private static final long[] NO_PAGE = {FIRST};

  final Kind kind;
  final Lanes lanes;
  private final Groups groups;

  /** Each pile's last page. When it is full it is copied and used again, so it stays cached. */
  private final long[][] open;

  private final int[] ends;
  private final List<List<long[]>> closed = new ArrayList<>();
  private final long[] closedWords;
  private final int[] stepPiles = new int[Words.STEP];
  private final long[] stepHeads = new long[Words.STEP];

  /** Entries that only pass through need no more than a pile for each partition. */
  private int pilesInUse;

  private int stride;
  private int pageWords;
  private long openBytes;
  private long closedBytes;
  private long wordCount;
  private long lastHead;
  private int lastAt;

  Entries(Kind kind, int conditions, Groups groups, int pileCount) {
    this.kind = kind;
    this.lanes = new Lanes(conditions, kind == Kind.NUMBERS);
    this.groups = groups;
    this.open = new long[pileCount][];
    this.ends = new int[pileCount];
    this.closedWords = new long[pileCount];
    clear();
  }

  /** The words of the entry at a position. */
  int size(long[] page, int at) {
    return kind == Kind.NUMBERS ? 3 : 2 + PackedBytes.wordCount((int) page[at + 1]);
  }

  /** Moves a step's entries here. In two short loops, the cache misses of many overlap. */
  void take(Words step) {
    int count = step.count;
    for (int i = 0; i < count; i++) {
      int hash = (int) (KeyIndex.mix(step.words[i]) >>> 32);
      stepHeads[i] = (long) hash << 32 | step.groups[i];
      stepPiles[i] = pileOf(step.groups[i], step.words[i] >> DenseWords.PAGE_BITS);
    }
    for (int i = 0; i < count; i++) {
      int pile = stepPiles[i];
      int at = reserve(pile, 3);
      long[] page = open[pile];
      page[at] = stepHeads[i];
      page[at + 1] = step.bits[i];
      page[at + 2] = step.words[i];
    }
    wordCount += 3L * count;
    step.count = 0;
  }

  void addBytes(int group, PackedBytes value, long conditions) {
    addBytes(group, value, conditions, value.hash());
  }

  void addBytes(int group, PackedBytes value, long conditions, int hash) {
    int count = PackedBytes.wordCount(value.tag);
    int pile = pileOf(group, hash);
    long head = (long) hash << 32 | group;
    long second = conditions << 32 | value.tag;
    if (head == lastHead && kind == Kind.BYTES && isLast(pile, second, value.words, count)) {
      return;
    }
    int at = reserve(pile, 2 + count);
    long[] page = open[pile];
    lastHead = head;
    lastAt = at;
    page[at] = head;
    page[at + 1] = second;
    Wire.copy(value.words, 0, page, at + 2, count);
    wordCount += 2 + count;
  }

  /** Whether the entry that came last is still in place, and has these words after its first. */
  private boolean isLast(int pile, long second, long[] value, int count) {
    long[] page = open[pile];
    boolean same = ends[pile] == lastAt + 2 + count && page[lastAt + 1] == second;
    for (int i = 0; same && i < count; i++) {
      same = page[lastAt + 2 + i] == value[i];
    }
    return same;
  }

  private int pileOf(int group, long value) {
    return (int) ((groups.route(group, value) * pilesInUse) >>> 32) * stride;
  }

  /** Returns the position of so many words in a pile's open page. */
  private int reserve(int pile, int words) {
    if (ends[pile] + words > open[pile].length) {
      makeRoom(pile, words);
    }
    int at = ends[pile];
    ends[pile] = at + words;
    return at;
  }

  private void makeRoom(int pile, int words) {
    long[] page = open[pile];
    if (ends[pile] + words > pageWords && ends[pile] > FIRST) {
      // A long value has a page to itself, which is not worth keeping open.
      boolean own = page.length > pageWords && ends[pile] == page.length;
      close(pile, own ? page : Arrays.copyOf(page, ends[pile]));
      reopen(pile, own ? NO_PAGE : page);
      ends[pile] = FIRST;
    }
    int needed = ends[pile] + words;
    if (needed > open[pile].length) {
      int usual = Math.min(pageWords, Math.max(MIN_PAGE, 4 * open[pile].length));
      reopen(pile, Arrays.copyOf(open[pile], Math.max(needed, usual)));
    }
  }

  private void reopen(int pile, long[] page) {
    openBytes += 8L * (page.length - open[pile].length);
    open[pile] = page;
  }

  private void close(int pile, long[] page) {
    if (closed.get(pile).isEmpty()) {
      closed.set(pile, new ArrayList<>());
    }
    closed.get(pile).add(page);
    page[0] = page.length;
    closedWords[pile] += page.length - FIRST;
    closedBytes += 8L * page.length + PAGE_OVERHEAD;
  }

  int pileCount() {
    return ends.length;
  }

  /** A pile's pages, none of them empty, which are valid until the next change. */
  List<long[]> pile(int pile) {
    List<long[]> pages = new ArrayList<>(closed.get(pile));
    if (ends[pile] > FIRST) {
      open[pile][0] = ends[pile];
      pages.add(open[pile]);
    }
    return pages;
  }

  /** The words that a pile's entries take. */
  long words(int pile) {
    return ends[pile] - FIRST + closedWords[pile];
  }

  /** The bytes that all entries take. */
  long bytes() {
    return 8 * wordCount;
  }

  /** Keeps one entry for each of a pile's pairs. */
  void dropRepeats(int pile, EntrySet set) {
    set.load(this, pile, null);
    empty(pile);
    close(pile, Arrays.copyOf(set.page(), set.end()));
    wordCount += set.end() - FIRST;
  }

  private void empty(int pile) {
    wordCount -= words(pile);
    closedBytes -= 8 * closedWords[pile] + (8L * FIRST + PAGE_OVERHEAD) * closed.get(pile).size();
    closedWords[pile] = 0;
    closed.set(pile, Collections.emptyList());
    ends[pile] = FIRST;
    if (open[pile].length > pageWords) {
      reopen(pile, NO_PAGE);
    }
  }

  long heapBytes() {
    return openBytes + closedBytes;
  }

  /**
   * Drops all entries. The next go to so many evenly spaced piles, whose open pages hold about so
   * many bytes.
   */
  void restart(int piles, int bytes) {
    pilesInUse = piles;
    stride = pileCount() / piles;
    pageWords = Math.max(PAGE, bytes / 6 / piles);
    for (int pile = 0; pile < pileCount(); pile++) {
      empty(pile);
    }
  }

  void clear() {
    Arrays.fill(open, NO_PAGE);
    Arrays.fill(ends, FIRST);
    Arrays.fill(closedWords, 0);
    closed.clear();
    closed.addAll(Collections.nCopies(pileCount(), Collections.emptyList()));
    pilesInUse = pileCount();
    stride = 1;
    pageWords = PAGE;
    openBytes = 0;
    closedBytes = 0;
    wordCount = 0;
  }
}
