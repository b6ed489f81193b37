package io.firn.ingest.stream;

/**
 * A record on its way from the log to a parcel.
 *
 * @param number its place in the stream, from 1; what is made of it keeps that
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too many to copy.
record StreamRecord(long number, long arrivedMillis, byte[] data, Routing.Address address) {
  /** For a row that cannot be traced to one record. */
  static final long NO_NUMBER = 0;

  StreamRecord with(byte[] other) {
    return new StreamRecord(number, arrivedMillis, other, address);
  }
}
