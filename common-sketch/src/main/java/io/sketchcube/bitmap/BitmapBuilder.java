package io.sketchcube.bitmap;

import io.sketchcube.format.LittleEndian;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Collects ids and stored bitmaps, in any order, into one exact set.
 *
 * <pre>{@code
 * BitmapBuilder users = new BitmapBuilder();
 * users.add(42);
 * users.merge(storedYesterday);
 * byte[] stored = users.toBytes();
 * }</pre>
 *
 * <p>Ids are appended to a list, which is sorted only when it fills up. A chunk that turns out to
 * be well filled moves to plain bits, where adding is one store. Stored bitmaps fill arrays on the
 * way there. Instances are not thread-safe.
 */
public final class BitmapBuilder {
  /** From this many ids on a chunk is kept as bits, at 16 bytes for each id that came. */
  private static final int DENSE_FROM = 512;

  /** From this many ids of stored bitmaps on, a chunk is kept as an array. */
  private static final int ARRAY_FROM = 12;

  /** A shorter list grows without being sorted first. */
  private static final int MIN_SORTED = 16;

  /** The same for a list of stored bitmaps, which are mostly few and soon counted. */
  private static final int MIN_MERGED_SORTED = 64;

  /** The same for a {@linkplain #roomy roomy} builder. */
  private static final int MIN_ROOMY_SORTED = 1 << 14;

  /** From this many ids on, a chunk that comes as runs stays so. */
  private static final int RUNS_FROM = 16;

  private long[] ids = Bitmap.NO_LONGS;
  private int size;

  /** The list is sorted, and free of repeats, up to here. */
  private int sorted;

  private long space;

  /** Whether ids have come in stored bitmaps, and so chunk by chunk. */
  private boolean merged;

  private boolean roomy;

  /** Whether it has been counted. If that goes on, as in a running window, keeping order pays. */
  private boolean counted;

  private @Nullable PackedChunks packed;

  /** Creates an empty builder. */
  public BitmapBuilder() {}

  /** Creates a builder that is quicker, but may take 256 KB for a few ids that come many times. */
  public static BitmapBuilder roomy() {
    BitmapBuilder builder = new BitmapBuilder();
    builder.roomy = true;
    return builder;
  }

  /** Adds a raw id, which is one of id space 0. */
  public void add(long id) {
    add(id, 0);
  }

  /** Adds an id of the given id space. All ids of a bitmap must be of one space. */
  public void add(long id, long idSpace) {
    if (idSpace != space) {
      enter(idSpace);
    }
    put(id);
  }

  /** Adds part of an array of ids of the given id space. */
  public void addAll(long[] more, int from, int until, long idSpace) {
    while (from < until) {
      enter(idSpace);
      int batch = room(until - from);
      System.arraycopy(more, from, ids, size, batch);
      appended(batch);
      from += batch;
    }
  }

  /** Adds the ids of a stored bitmap. If the bytes are refused, this builder is unchanged. */
  public void merge(byte[] bytes) {
    merge(bytes, 0, bytes.length);
  }

  /** Adds the ids of a bitmap stored in part of an array. */
  public void merge(byte[] bytes, int offset, int length) {
    long count = BitmapFormat.check(bytes, offset, length);
    if (count == 0) {
      return;
    }
    enter(BitmapFormat.space(bytes, offset));
    merged = true;
    if (!BitmapFormat.isList(bytes, offset)) {
      BitmapFormat.readRoaring(bytes, offset, length, chunkSink());
      return;
    }
    if (ids.length == 0) {
      ids = new long[(int) (roomy && count < DENSE_FROM ? 4 * count + 8 : count)];
      BitmapFormat.readList(bytes, offset, 0, (int) count, ids, 0);
      size = (int) count;
      sorted = size;
      return;
    }
    for (int done = 0; done < count; ) {
      int batch = room((int) count - done);
      BitmapFormat.readList(bytes, offset, done, batch, ids, size);
      appended(batch);
      done += batch;
    }
  }

  /** The number of distinct ids. */
  public long count() {
    if (packed != null && !packed.isCountable()) {
      return view(false).count();
    }
    if (counted
        || sorted > size / 2
        || size > MIN_ROOMY_SORTED
        || (packed != null && packed.arrayCount() > 0)) {
      compact(false);
    } else {
      size = Repeats.drop(ids, packed == null ? size : packed.absorb(ids, 0, size));
      sorted = 0;
    }
    counted = true;
    return size + (packed == null ? 0 : packed.count());
  }

  /** The stored form, which depends only on the ids and their space. */
  public byte[] toBytes() {
    return view(false).toBytes();
  }

  /** The ids so far, as a set that later additions leave alone. */
  public Bitmap build() {
    return view(true);
  }

  /** The heap that this builder takes, in bytes. */
  public long heapBytes() {
    return 56 + 8L * ids.length + (packed == null ? 0 : packed.heapBytes());
  }

  StoredChunks chunkSink() {
    return new ChunkSink();
  }

  private void enter(long idSpace) {
    if (idSpace != space && (size > 0 || packed != null)) {
      throw Bitmap.mixedSpaces(space, idSpace);
    }
    space = idSpace;
  }

  private void put(long id) {
    long[] words = packed == null ? null : packed.dense.find(id >> 16);
    if (words != null) {
      Chunks.set(words, id);
      return;
    }
    if (size == ids.length) {
      makeRoom();
    }
    ids[size++] = id;
  }

  /** Makes room at the end of the list for some of the ids to come, and returns for how many. */
  private int room(int wanted) {
    if (ids.length == 0) {
      ids = new long[Math.max(4, Math.min(wanted, DENSE_FROM))];
    } else if (ids.length - size < Math.min(wanted, 1 + ids.length / 8)) {
      makeRoom();
    }
    return Math.min(wanted, ids.length - size);
  }

  private void appended(int count) {
    size = packed == null ? size + count : packed.absorb(ids, size, size + count);
  }

  private PackedChunks packed() {
    if (packed == null) {
      packed = new PackedChunks();
    }
    return packed;
  }

  private void makeRoom() {
    // If the last sort freed less than a quarter of the list, it doubles twice before the next.
    if (size >= sortedFrom()
        && (sorted <= ids.length / 8 * 3 || 8L * size >= Bitmap.MAX_BYTES / 2)) {
      compact(true);
      if (size <= ids.length / 2) {
        sorted = Math.min(sorted, ids.length / 8 * 3);
        return;
      }
    }
    ids =
        Arrays.copyOf(
            ids, Math.max(4, (roomy && size < MIN_ROOMY_SORTED / 4 ? 4 : 2) * ids.length));
  }

  /** Reaching an array pays only with several ids for it. */
  private int sortedFrom() {
    int least = roomy ? MIN_ROOMY_SORTED : merged ? MIN_MERGED_SORTED : MIN_SORTED;
    return packed == null ? least : Math.max(least, ARRAY_FROM * packed.arrayCount());
  }

  /**
   * Sorts the list, drops repeats, and moves well-filled chunks out of it. New arrays pay only if
   * more ids are coming.
   */
  private void compact(boolean growing) {
    if (packed != null) {
      size = packed.absorb(ids, sorted, size);
    }
    if (sorted < size) {
      sortList();
      dropRepeats();
    }
    // Among very many chunks, finding one's array takes longer than sorting a few ids.
    int arrayFrom = Math.max(4 * ARRAY_FROM, Math.min(DENSE_FROM, size >> 10));
    int least = !merged ? DENSE_FROM : growing ? arrayFrom : Integer.MAX_VALUE;
    if (packed != null || hasChunkOf(least)) {
      packChunks(least);
    }
    sorted = size;
    Bitmap.checkSize(8L * size);
  }

  private void dropRepeats() {
    long[] list = ids;
    long previous = list[0];
    int kept = 1;
    for (int i = 1; i < size; i++) {
      long id = list[i];
      list[kept] = id;
      kept += id == previous ? 0 : 1;
      previous = id;
    }
    size = kept;
  }

  /** Whether the sorted list has so many ids of one chunk. */
  private boolean hasChunkOf(int count) {
    for (int i = count - 1; i < size; i++) {
      if ((ids[i] ^ ids[i - count + 1]) >>> 16 == 0) {
        return true;
      }
    }
    return false;
  }

  /** Moves out the chunks that are packed already, and those that have so many ids. */
  private void packChunks(int least) {
    int kept = 0;
    for (int from = 0, until; from < size; from = until) {
      long key = ids[from] >> 16;
      until = from + 1;
      while (until < size && ids[until] >> 16 == key) {
        until++;
      }
      if (until - from >= least && !merged) {
        packed().bits(key);
      }
      boolean array = merged && until - from >= least;
      if (!((array || packed != null) && packed().take(ids, from, until, array))) {
        for (int i = from; i < until; i++) {
          ids[kept++] = ids[i];
        }
      }
    }
    size = kept;
  }

  private void sortList() {
    if (sorted < size / 8 * 3) {
      LongSorter.sort(ids, 0, size);
      return;
    }
    long[] added = Arrays.copyOfRange(ids, sorted, size);
    LongSorter.sort(added, 0, added.length);
    long[] list = ids;
    int old = sorted - 1;
    int next = added.length - 1;
    if (added.length < sorted / 16) {
      for (; next >= 0; next--) {
        int found = Arrays.binarySearch(list, 0, old + 1, added[next]);
        int at = found < 0 ? ~found : found;
        System.arraycopy(list, at, list, at + next + 1, old + 1 - at);
        list[at + next] = added[next];
        old = at - 1;
      }
    }
    while (old >= 0 && next >= 0) {
      int older = LongSorter.isLess(added[next], list[old]);
      list[old + next + 1] = added[next] ^ ((added[next] ^ list[old]) & -older);
      old -= older;
      next -= 1 - older;
    }
    System.arraycopy(added, 0, list, 0, next + 1);
  }

  /** The ids as a bitmap. Unless it is a copy, it shares this builder's arrays. */
  private Bitmap view(boolean copy) {
    if (sorted < size || packed != null) {
      compact(false);
    }
    long[] loose = copy ? Arrays.copyOf(ids, size) : ids;
    return packed == null
        ? new Bitmap(space, loose, size, Bitmap.NO_LONGS, Bitmap.NO_CONTAINERS)
        : packed.view(space, loose, size, copy);
  }

  private final class ChunkSink implements StoredChunks {
    @Override
    public void array(long key, byte[] bytes, int at, int count) {
      long[] words = packed == null ? null : packed.dense.find(key);
      if (words != null) {
        Chunks.setAll(words, bytes, at, count);
        return;
      }
      if (count >= ARRAY_FROM) {
        packed().add(key, bytes, at, count);
        return;
      }
      for (int i = 0; i < count; i++) {
        if (size == ids.length) {
          makeRoom();
        }
        ids[size++] = key << 16 | LittleEndian.getU16(bytes, at + 2 * i);
      }
    }

    @Override
    public void bits(long key, byte[] bytes, int at, int count) {
      long[] words = packed().bits(key);
      for (int word = 0; word < Chunks.WORDS; word++) {
        words[word] |= LittleEndian.getLong(bytes, at + (word << 3));
      }
    }

    @Override
    public void runs(long key, byte[] bytes, int at, int runCount, int count) {
      long[] words = packed == null ? null : packed.dense.find(key);
      if (words == null && count >= RUNS_FROM) {
        packed().addRuns(key, Chunks.runs(bytes, at, runCount));
        return;
      }
      for (int i = 0; i < runCount; i++, at += 4) {
        int first = LittleEndian.getU16(bytes, at);
        int last = first + LittleEndian.getU16(bytes, at + 2);
        if (words != null) {
          Chunks.setRange(words, first, last);
        } else {
          for (int low = first; low <= last; low++) {
            put(key << 16 | low);
          }
        }
      }
    }
  }
}
