"""Sends 200 epochs of one receiver, whose position jumps, to fixwatch's input topic.

pip install confluent-kafka fastavro
fixwatch topics --schema observables | python produce.py BROKERS PREFIX
"""

import io
import json
import sys
import time
import uuid

import fastavro
from confluent_kafka import Producer
from fastavro.schema import fingerprint, to_parsing_canonical_form

brokers, prefix = sys.argv[1:3]
schema = json.load(sys.stdin)
name = fingerprint(to_parsing_canonical_form(schema), "CRC-64-AVRO")
parsed = fastavro.parse_schema(schema)
producer = Producer({"bootstrap.servers": brokers, "enable.idempotence": True, "compression.type": "zstd"})
producer.produce(f"{prefix}.schemas", key=name, value=json.dumps(schema))
producer.flush()

session, start = str(uuid.uuid4()), int(time.time()) - 200
for second in range(200):
    latitude = 60.17 if second < 150 else 60.18  # a jump of 1 km
    record = {
        "device": "mast-7",
        "session": session,
        "sequence": second,
        "gnssTimeMs": 1000.0 * (start + second),
        "receivedAtMs": 1000.0 * (start + second),
        "site": {"fixed": True},
        "epoch": {"fix": {"latitudeDeg": latitude + 1e-6 * (second % 7), "longitudeDeg": 24.94}},
    }
    value = io.BytesIO()
    value.write(b"\xc3\x01" + bytes.fromhex(name))
    fastavro.schemaless_writer(value, parsed, record)
    producer.produce(f"{prefix}.observables", key="mast-7", value=value.getvalue())
producer.flush()
