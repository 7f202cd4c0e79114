"""Prints a flight log's fixes and IMU samples as pyulog, pymavlink or the csv module read them."""

import csv
import json
import math
import sys


def from_ulog(path):
    from pyulog import ULog

    names = ["vehicle_gps_position", "sensor_combined", "vehicle_imu"]
    topics = {d.name: d.data for d in ULog(path, names).data_list if d.multi_id == 0}
    if "sensor_combined" in topics:
        topics.pop("vehicle_imu", None)
    for name, data in topics.items():
        for values in zip(*(column.tolist() for column in data.values())):
            m = dict(zip(data, values))
            if name == "sensor_combined":
                yield "imu", [m["timestamp"] / 1e6, m["accelerometer_m_s2[2]"], m["gyro_rad[0]"]]
            elif name == "vehicle_imu":
                rates = [
                    1e6 * m[f"delta_{what}[{axis}]"] / m[f"delta_{what}_dt"]
                    for what, axis in [("velocity", 2), ("angle", 0)]
                ]
                yield "imu", [m["timestamp"] / 1e6, *rates]
            elif m["fix_type"] >= 2:
                place = (
                    [m["lat"] / 1e7, m["lon"] / 1e7, m["alt"] / 1e3]
                    if "lat" in m
                    else [m["latitude_deg"], m["longitude_deg"], m["altitude_msl_m"]]
                )
                yield (
                    "fixes",
                    [
                        m["timestamp"] / 1e6,
                        *place,
                        m["vel_e_m_s"] if m["vel_ned_valid"] else None,
                        m["satellites_used"],
                    ],
                )


def from_ardupilot(path):
    from pymavlink import mavutil

    log, last = mavutil.mavlink_connection(path), None
    while m := log.recv_match(type=["GPS", "IMU", "GPS_RAW_INT", "RAW_IMU"]):
        kind, m = m.get_type(), m.to_dict()
        uptime = m["TimeUS"] / 1e6 if "TimeUS" in m else m.get("T", m.get("TimeMS", 0)) / 1e3
        if kind == "IMU":
            yield "imu", [uptime, m["AccZ"], m["GyrX"]]
        elif kind == "RAW_IMU":
            yield "imu", [None, m["zacc"] * 9.80665e-3, m["xgyro"] / 1e3]
        elif kind == "GPS" and m["Status"] >= 2:
            yield (
                "fixes",
                [uptime, m["Lat"], m["Lng"], m["Alt"], m["Spd"] * math.sin(math.radians(m["GCrs"])), m["NSats"]],
            )
        elif kind == "GPS_RAW_INT" and m["fix_type"] >= 2 and last != (last := (m["time_usec"], m["lat"], m["lon"])):
            east = m["vel"] / 100 * math.sin(math.radians(m["cog"] / 100))
            yield "fixes", [None, m["lat"] / 1e7, m["lon"] / 1e7, m["alt"] / 1e3, east, m["satellites_visible"]]


def cells(row, *names):
    return [float(row[name]) if row.get(name) else None for name in names]


def from_csv(path):
    for row in csv.DictReader(open(path)):
        if row["accel_z_mps2"]:
            yield "imu", cells(row, "uptime_s", "accel_z_mps2", "gyro_x_radps")
        if row["latitude_deg"] and float(row.get("fix_type") or 3) >= 2:
            yield (
                "fixes",
                cells(row, "uptime_s", "latitude_deg", "longitude_deg", "altitude_m", "vel_east_mps", "satellites"),
            )


path = sys.argv[1]
result = {"fixes": [], "imu": []}
for kind, values in {"ulg": from_ulog, "csv": from_csv}.get(path[-3:], from_ardupilot)(path):
    result[kind].append(values)
with open(sys.argv[2], "w") as out:
    json.dump(result, out)
