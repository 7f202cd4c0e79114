"""Prints each of fixwatch's alert lines once.

pip install confluent-kafka fastavro
python alerts.py BROKERS PREFIX
"""

import io
import json
import sys

import fastavro
from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition

brokers, prefix = sys.argv[1:3]


def messages(topic):
    consumer = Consumer({"bootstrap.servers": brokers, "group.id": "example", "enable.auto.commit": False})
    consumer.assign([TopicPartition(f"{prefix}.{topic}", 0, OFFSET_BEGINNING)])
    while True:
        message = consumer.poll(1)
        if message is not None and message.error() is None:
            yield message


published, schemas, seen = messages("schemas"), {}, set()
for message in messages("alerts"):
    name = message.value()[2:10].hex()
    while name not in schemas:
        entry = next(published)
        schemas[entry.key().decode()] = entry.value()
    alert = fastavro.schemaless_reader(io.BytesIO(message.value()[10:]), json.loads(schemas[name]))
    if (alert["id"], alert["revision"]) not in seen:
        seen.add((alert["id"], alert["revision"]))
        print(alert["state"], alert["severity"], alert["summary"], flush=True)
