package io.firn.core.error;

/** What went wrong, as a stable name that scripts may match on. */
public enum Code {
  BAD_CALL(Kind.CALL),
  BAD_DEFINITION(Kind.CALL),
  WOULD_LOSE_DATA(Kind.CALL),
  NOT_AUTHORIZED(Kind.CALL),
  ACCESS_DENIED(Kind.CALL),
  BAD_SQL(Kind.CALL),
  UNSUPPORTED(Kind.CALL),
  NOT_FOUND(Kind.CALL),
  CONFLICT(Kind.CALL),

  BAD_VALUE(Kind.DATA),
  BAD_ROW(Kind.DATA),
  BAD_FILE(Kind.DATA),
  BAD_ENCODING(Kind.DATA),
  COLUMNS_DIFFER(Kind.DATA),
  CHECK_FAILED(Kind.DATA),
  OVER_LIMIT(Kind.DATA),
  FILE_CHANGED(Kind.DATA),
  FILE_STALE(Kind.DATA),
  FILE_UNSTEADY(Kind.DATA),
  SAME_CONTENT(Kind.DATA),
  NOT_REVERSIBLE(Kind.DATA),
  QUERY_FAILED(Kind.DATA),
  STOPPED(Kind.DATA),
  FUNCTION_FAILED(Kind.DATA),
  NOT_ROUTED(Kind.DATA),
  COMMAND_FAILED(Kind.DATA),
  STEP_FAILED(Kind.DATA),

  IO_FAILED(Kind.EXTERNAL),
  COMMIT_FAILED(Kind.EXTERNAL),
  STORE_UNAVAILABLE(Kind.EXTERNAL),
  STORE_DENIED(Kind.EXTERNAL),
  THROTTLED(Kind.EXTERNAL),
  SERVER_UNAVAILABLE(Kind.EXTERNAL),

  INTERNAL(Kind.INTERNAL);

  /** Whose turn it is to act. */
  public enum Kind {
    /** The call or the definition is wrong. */
    CALL,
    /** The call was sound, and the data was not. */
    DATA,
    /** The disk, the catalog or the network failed; the same call may work later. */
    EXTERNAL,
    /** A fault in Firn. */
    INTERNAL
  }

  private final Kind kind;

  Code(Kind kind) {
    this.kind = kind;
  }

  public Kind kind() {
    return kind;
  }
}
