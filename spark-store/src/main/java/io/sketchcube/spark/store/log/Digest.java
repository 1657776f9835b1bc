package io.sketchcube.spark.store.log;

import java.util.Arrays;
import org.apache.commons.codec.binary.Hex;
import org.apache.commons.codec.digest.DigestUtils;

/** Fingerprints of text. */
public final class Digest {
  private Digest() {}

  /** The first 128 bits of the text's SHA-256, in hex. */
  public static String of(String text) {
    return Hex.encodeHexString(Arrays.copyOf(DigestUtils.sha256(text), 16));
  }
}
