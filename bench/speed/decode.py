"""Prints the CPU microseconds per epoch of a consumer that only decodes: BROKERS TOPIC < SCHEMA."""

import io
import json
import sys
import time

import fastavro
from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition

HEADER_BYTES = 10

brokers, topic = sys.argv[1:3]
schema = fastavro.parse_schema(json.load(sys.stdin))
consumer = Consumer({"bootstrap.servers": brokers, "group.id": "floor", "enable.auto.commit": False})
partitions = consumer.list_topics(topic).topics[topic].partitions
places = [TopicPartition(topic, number, OFFSET_BEGINNING) for number in partitions]
left = sum(consumer.get_watermark_offsets(place)[1] for place in places)
consumer.assign(places)

epochs, start_s = 0, time.process_time()
while left > 0:
    for message in consumer.consume(min(left, 500), 1):
        record = fastavro.schemaless_reader(io.BytesIO(message.value()[HEADER_BYTES:]), schema)
        epochs += record["epoch"] is not None
        left -= 1
print(1e6 * (time.process_time() - start_s) / epochs)
