package io.firn.ingest.stream;

import io.firn.ingest.read.RecordReader;

/**
 * A record on its way from the log to a parcel.
 *
 * @param number its place in the stream, from 1; what is made of it keeps that
 * @param isAsPut whether putting its data again would bring it to where it is now
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too many to copy.
record StreamRecord(
    long number, long arrivedMillis, byte[] data, Routing.Address address, boolean isAsPut) {
  /** For a row that cannot be traced to one record. */
  static final long NO_NUMBER = 0;

  StreamRecord with(byte[] other) {
    return new StreamRecord(number, arrivedMillis, other, address, false);
  }

  /** One of its objects. */
  StreamRecord part(RecordReader.Line line) {
    return new StreamRecord(number, arrivedMillis, line.json(), address, isAsPut);
  }
}
