package io.sketchcube.bitmap;

import io.sketchcube.format.LittleEndian;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.roaringbitmap.ArrayContainer;
import org.roaringbitmap.BitmapContainer;
import org.roaringbitmap.CharIterator;
import org.roaringbitmap.Container;

/** Puts a {@link Bitmap} together from ids and chunks that arrive in ascending order. */
final class BitmapAssembler implements StoredChunks {
  /** A container and its key take some 60 bytes, so smaller chunks are cheaper as loose ids. */
  private static final int MIN_CONTAINER = 8;

  private long[] loose = Bitmap.NO_LONGS;
  private int looseCount;
  private long[] keys = Bitmap.NO_LONGS;
  private final List<Container> containers = new ArrayList<>();

  void add(long id) {
    if (looseCount == loose.length) {
      loose = Arrays.copyOf(loose, Math.max(4, 2 * looseCount));
    }
    loose[looseCount++] = id;
  }

  void add(long key, Container container) {
    if (container.getCardinality() < MIN_CONTAINER) {
      for (CharIterator lows = container.getCharIterator(); lows.hasNext(); ) {
        add(key << 16 | lows.nextAsInt());
      }
      return;
    }
    if (containers.size() == keys.length) {
      keys = Arrays.copyOf(keys, Math.max(4, 2 * keys.length));
    }
    keys[containers.size()] = key;
    containers.add(container);
  }

  @Override
  public void array(long key, byte[] bytes, int at, int count) {
    if (count < MIN_CONTAINER) {
      for (int i = 0; i < count; i++) {
        add(key << 16 | LittleEndian.getU16(bytes, at + 2 * i));
      }
      return;
    }
    char[] lows = new char[count];
    ByteBuffer.wrap(bytes, at, 2 * count).order(ByteOrder.LITTLE_ENDIAN).asCharBuffer().get(lows);
    add(key, new ArrayContainer(lows));
  }

  @Override
  public void bits(long key, byte[] bytes, int at, int count) {
    long[] words = new long[Chunks.WORDS];
    for (int word = 0; word < Chunks.WORDS; word++) {
      words[word] = LittleEndian.getLong(bytes, at + 8 * word);
    }
    add(key, new BitmapContainer(words, count));
  }

  @Override
  public void runs(long key, byte[] bytes, int at, int runCount, int count) {
    add(key, Chunks.runs(bytes, at, runCount));
  }

  Bitmap finish(long space) {
    return new Bitmap(
        space,
        loose,
        looseCount,
        Arrays.copyOf(keys, containers.size()),
        containers.toArray(Bitmap.NO_CONTAINERS));
  }
}
