package io.sketchcube.function;

import io.sketchcube.bitmap.Bitmap;
import io.sketchcube.format.LittleEndian;
import io.sketchcube.format.Slice;
import java.lang.ref.SoftReference;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a bitmap argument decoded while the rows bring the same one, or go back and forth between a
 * few, as after a join. A kept bitmap is used only if it has the row's {@linkplain Arguments#tag
 * tag}, or all the row's bytes.
 */
final class DecodedBitmap {
  /** A smaller bitmap is decoded about as quickly as it is found. */
  private static final int MIN_KEPT_BYTES = 256;

  private static final long MAX_HEAP_BYTES =
      Math.max(32 << 20, Runtime.getRuntime().maxMemory() / 32);

  /** What an entry counts for beside its bitmap. It bounds their number. */
  private static final int ENTRY_BYTES = 1024;

  private static final int SAMPLES = 32;

  /** By tag, or else by a hash of some of the bytes. */
  private final Map<Object, Entry> entries = new HashMap<>();

  private long heapBytes;
  private SoftReference<@Nullable Bitmap> constant = new SoftReference<>(null);

  /** The latest bitmap that came again, whatever its size. */
  private Entry last = new Entry(null, 0);

  private static final class Decoded {
    final Object key;

    /** Null if the key is a tag. */
    final byte @Nullable [] bytes;

    final Bitmap bitmap;

    Decoded(Object key, byte @Nullable [] bytes, Bitmap bitmap) {
      this.key = key;
      this.bytes = bytes;
      this.bitmap = bitmap;
    }
  }

  /**
   * Soft, since a query may have many calls and no engine knows of this memory. That of a bitmap
   * which has come once is empty: most never come again.
   */
  private static final class Entry extends SoftReference<@Nullable Decoded> {
    final long heapBytes;

    Entry(@Nullable Decoded decoded, long heapBytes) {
      super(decoded);
      this.heapBytes = ENTRY_BYTES + heapBytes;
    }
  }

  Bitmap of(Arguments arguments, int index) {
    if (arguments.isNull(index)) {
      return Bitmap.EMPTY;
    }
    if (arguments.isConstant(index)) {
      Bitmap same = constant.get();
      if (same == null) {
        same = Sketches.bitmap(arguments, index);
        constant = new SoftReference<>(same);
      }
      return same;
    }
    Object tag = arguments.tag(index);
    Decoded kept = tag == null ? null : find(tag);
    if (kept != null) {
      return kept.bitmap;
    }
    Slice bytes = arguments.bytes(index);
    if (bytes.length() < MIN_KEPT_BYTES) {
      return Sketches.bitmap(bytes);
    }
    Object key = tag == null ? sample(bytes) : tag;
    kept = find(key);
    if (kept != null && kept.bytes != null && bytes.hasContent(kept.bytes)) {
      return kept.bitmap;
    }
    Bitmap bitmap = Sketches.bitmap(bytes);
    if (entries.containsKey(key)) {
      byte[] copy = tag == null ? bytes.copy() : null;
      last =
          new Entry(
              new Decoded(key, copy, bitmap),
              bitmap.heapBytes() + (copy == null ? 0 : copy.length));
      enter(key, last);
    } else {
      enter(key, new Entry(null, 0));
    }
    return bitmap;
  }

  private @Nullable Decoded find(Object key) {
    Decoded latest = last.get();
    if (latest != null && latest.key.equals(key)) {
      return latest;
    }
    Entry entry = entries.get(key);
    return entry == null ? null : entry.get();
  }

  /** When full, it drops a quarter by chance. Rows that go round would miss every time by age. */
  private void enter(Object key, Entry entry) {
    Entry old = entries.put(key, entry);
    heapBytes += entry.heapBytes - (old == null ? 0 : old.heapBytes);
    if (heapBytes > MAX_HEAP_BYTES) {
      for (Iterator<Entry> all = entries.values().iterator();
          heapBytes > MAX_HEAP_BYTES / 4 * 3; ) {
        Entry each = all.next();
        if (ThreadLocalRandom.current().nextInt(4) == 0) {
          heapBytes -= each.heapBytes;
          all.remove();
        }
        all = all.hasNext() ? all : entries.values().iterator();
      }
    }
  }

  private static Long sample(Slice bytes) {
    long hash = bytes.length();
    int stride = (bytes.length() - Long.BYTES) / (SAMPLES - 1);
    for (int i = 0; i < SAMPLES; i++) {
      hash += LittleEndian.getLong(bytes.array(), bytes.offset() + i * stride);
      hash = Long.rotateLeft(hash * 0x9E3779B97F4A7C15L, 29);
    }
    return hash;
  }
}
