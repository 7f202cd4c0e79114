"""Prints one JSON line for each RINEX file: what georinex reads from it."""

import json
import sys
import warnings

import georinex
import numpy

warnings.simplefilter("ignore")
for path in sys.argv[1:]:
    data = georinex.load(path)
    gps_s = (data.time.values - numpy.datetime64("1980-01-06")) / numpy.timedelta64(1, "s")
    rows = {}
    for name, values in data.data_vars.items():
        table = values.transpose("time", "sv").values
        for time, satellite in zip(*numpy.nonzero(numpy.isfinite(table))):
            key = (float(gps_s[time]), str(data.sv.values[satellite]))
            rows.setdefault(key, {})[name] = float(table[time, satellite])
    print(json.dumps([{"gpsS": key[0], "satellite": key[1][:3], "values": row} for key, row in rows.items()]))
