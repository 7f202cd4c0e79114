"""Sends samples with no offset to the SOCK reference clock of chrony at the given path."""

import contextlib
import socket
import struct
import sys
import time

MAGIC = 0x534F434B

sender = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
while True:
    seconds, microseconds = divmod(time.time_ns() // 1000, 1_000_000)
    # chronyd may not have made its socket yet.
    with contextlib.suppress(OSError):
        sender.sendto(struct.pack("lldiiii", seconds, microseconds, 0.0, 0, 0, 0, MAGIC), sys.argv[1])
    time.sleep(0.2)
