"""Sends device positions as any Firehose producer does. Run `eval "$(firn env)"` first."""

import json
import random
import sys
import uuid
from datetime import datetime

import boto3

BATCH = 500


def position():
    return {
        "event_id": str(uuid.uuid4()),
        "event_time": datetime.now().isoformat(),
        "device_id": f"device_{random.randrange(100)}",
        "latitude": random.uniform(35.5, 35.8),
        "longitude": random.uniform(139.5, 139.9),
        "user_id": f"user_{random.randrange(20)}",
    }


firehose = boto3.client("firehose")
batches = int(sys.argv[1]) if len(sys.argv) > 1 else 10
for _ in range(batches):
    answer = firehose.put_record_batch(
        DeliveryStreamName="put-device-activity-logs",
        Records=[{"Data": json.dumps(position())} for _ in range(BATCH)],
    )
    if answer["FailedPutCount"]:
        sys.exit(f"{answer['FailedPutCount']} records were not taken")
print(f"Sent {batches * BATCH} records")
