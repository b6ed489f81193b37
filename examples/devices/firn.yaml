project: devices

tables:
  iceberg_database.device_activity_logs:
    columns:
      event_id: string
      event_time: timestamp
      device_id: string
      latitude: double
      longitude: double
      user_id: string
    partition-by: [day(event_time)]

streams:
  put-device-activity-logs: { into: iceberg_database.device_activity_logs }
