"""Prints one JSON line for each GnssLogger file: its Raw rows, with ranges worked out in exact fractions.

This follows the GSA's white paper "Using GNSS Raw Measurements on Android Devices", section 2.4.2, with each
row's own clock bias.
"""

import csv
import gzip
import json
import sys
from fractions import Fraction

DAY_NS = 86400 * 10**9
LETTERS = {1: "G", 3: "R", 4: "J", 5: "C", 6: "E"}


def raw_rows(path):
    for cells in csv.reader(gzip.open(path, "rt")):
        if cells and cells[0] == "# Raw":
            names = [name.strip() for name in cells]
        elif cells and cells[0] == "Raw":
            yield dict(reversed(list(zip(names, cells))))


def measurement(row):
    letter = LETTERS[int(row["ConstellationType"])]
    gps_ns = int(row["TimeNanos"]) - int(row["FullBiasNanos"]) - Fraction(row["BiasNanos"] or 0)
    received_ns = gps_ns + Fraction(row["TimeOffsetNanos"])
    leap_s = 18 if gps_ns > 1930 * 7 * DAY_NS else 17
    if letter == "R":
        received_ns = (received_ns + (3 * 3600 - leap_s) * 10**9) % DAY_NS
    else:
        received_ns = (received_ns - (14 * 10**9 if letter == "C" else 0)) % (7 * DAY_NS)
    travel_ns = received_ns - int(row["ReceivedSvTimeNanos"])
    if letter == "E" and not int(row["State"]) & 0x4008:
        travel_ns %= 10**8
    return {
        "gpsS": float(gps_ns / 10**9),
        "satellite": f"{letter}{int(row['Svid']) - (192 if letter == 'J' else 0):02}",
        "carrierHz": float(row["CarrierFrequencyHz"] or 0),
        "pseudorangeM": float(travel_ns * Fraction(299792458, 10**9)),
        "rateMps": float(row["PseudorangeRateMetersPerSecond"]),
        "carrierM": float(row["AccumulatedDeltaRangeMeters"]),
        "cn0DbHz": float(row["Cn0DbHz"]),
    }


for path in sys.argv[1:]:
    print(json.dumps([measurement(row) for row in raw_rows(path) if int(row["ConstellationType"]) in LETTERS]))
