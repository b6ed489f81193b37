project: logs

stores:
  # The old lake, which Firn only reads.
  lake: { url: ./lake }

tables:
  logs.requests:
    columns:
      log_time: timestamptz
      log_group: string
      level: string
      path: string
      status: int
      message: string
    partition-by: [day(log_time)]

streams:
  # Takes a CloudWatch Logs subscription's records, from the lake's files or live.
  app-logs: { into: logs.requests, unpack: cloudwatch-logs }

rules:
  # Follows new files. `firn backfill lake-files` feeds those that were there before.
  lake-files: { files: lake/**, start: app-logs }
