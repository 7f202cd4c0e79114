"""Sends two hovering vehicles to a UDP port on loopback, from a new source port every second. Usage: PORT"""

import os
import sys
import time

os.environ["MAVLINK20"] = "1"
from pymavlink import mavutil  # noqa: E402

start = time.monotonic()
while True:
    link = mavutil.mavlink_connection(f"udpout:127.0.0.1:{sys.argv[1]}", source_component=1)
    for _ in range(10):
        boot_ms = 60_000 + int(1000 * (time.monotonic() - start))
        for system in (1, 2):
            link.mav.srcSystem = system
            link.mav.heartbeat_send(2, 3, 128, 0, 4)
            link.mav.attitude_send(boot_ms, 0, 0, 0, 0, 0, 0)
            link.mav.gps_raw_int_send(
                1000 * boot_ms, 3, 470_000_000 + 10_000 * system, 80_000_000, 500_000, 80, 120, 0, 0, 14
            )
        time.sleep(0.1)
    link.close()
