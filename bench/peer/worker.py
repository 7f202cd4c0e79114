"""The peer of `fixwatch run --stage chained` with cnn-lstm, c-svm and lr-trajectory: worker.py BROKERS PREFIX [decode].

It reads the input topics to their end, and writes statuses, tracks and alerts. With `decode`, it only decodes.
"""

import gc
import signal
import sys
from collections import defaultdict

from avro_wire import decode_all, encoder
from confluent_kafka import Consumer, KafkaError, Producer
from framing import Device
from receivers import Receivers
from vehicles import Vehicles

from fusion import fuse

POLL_MESSAGES = 20_000
# Enough for NumPy to pay off, and few enough that the decoded records stay in the processor's cache.
BATCH_MESSAGES = {"observables": 256, "telemetry": 2048}


def rounds_of(frames):
    """Splits frames into rounds that hold each device once, in order, so that a round can be judged as one array."""
    rounds, turns = defaultdict(list), defaultdict(int)
    for frame in frames:
        rounds[turns[frame.device]].append(frame)
        turns[frame.device] += 1
    return rounds.values()


class Worker:
    def __init__(self, brokers, prefix):
        self.prefix = prefix
        self.producer = Producer({"bootstrap.servers": brokers, "compression.type": "lz4", "linger.ms": 100})
        self.encoders = {
            "status": encoder("Status"),
            "tracks": encoder("TrackPoint"),
            "alerts": encoder("Alert"),
        }
        self.devices = {}
        self.judges = {"observables": Receivers().judge, "telemetry": Vehicles().judge}

    def emit(self, topic, key, record):
        self.producer.produce(self.prefix + topic, self.encoders[topic](record), key)

    def process(self, topic, records):
        devices, frames = self.devices, []
        for record in records:
            device = devices.get(record["device"])
            if device is None:
                device = devices[record["device"]] = Device(record)
            frame = device.take(record)
            if frame is not None:
                frames.append(frame)
        for turn in rounds_of(frames):
            self.judges[topic](turn)
            for frame in turn:
                fuse(frame, self.emit)
        self.producer.poll(0)


def main(brokers, prefix, mode="judge"):
    worker = Worker(brokers, prefix)
    consumer = Consumer(
        {
            "bootstrap.servers": brokers,
            "group.id": f"{prefix}peer-{mode}",
            "auto.offset.reset": "earliest",
            "enable.auto.commit": False,
            "enable.partition.eof": True,
            "fetch.queue.backoff.ms": 10,
        }
    )
    consumer.subscribe(
        [prefix + topic for topic in BATCH_MESSAGES],
        on_assign=lambda _, places: print(f"holds {len(places)} partitions", file=sys.stderr, flush=True),
    )
    # Records hold no cycles, so counting references frees them all.
    gc.disable()
    ended = set()
    while not ended or len(ended) < len(consumer.assignment()):
        values = defaultdict(list)
        for message in consumer.consume(POLL_MESSAGES, 0.05):
            error = message.error()
            if error is None:
                values[message.topic()].append(message.value())
            elif error.code() == KafkaError._PARTITION_EOF:
                ended.add((message.topic(), message.partition()))
            else:
                raise RuntimeError(error)
        for topic, size in BATCH_MESSAGES.items():
            own = values[prefix + topic]
            for start in range(0, len(own), size):
                records = decode_all(own[start : start + size])
                if mode == "judge":
                    worker.process(topic, records)
        if any(values.values()):
            worker.producer.flush()
            consumer.commit()
    print("is current", file=sys.stderr, flush=True)
    signal.pause()


main(*sys.argv[1:])
