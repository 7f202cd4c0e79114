# MAVROS topics joined into one table, as in the AMOVFLY data set.
# gps_x, gps_y, gps_z and v_* are left out: they come from the autopilot's filter, which follows a spoof.
recognizedBy: [time, real_lat, real_long]
axes: ros
columns:
  uptime_s: time
  latitude_deg: real_lat
  longitude_deg: real_long
  waypoint_latitude_deg: aim_lat
  waypoint_longitude_deg: aim_long
  pressure_pa: air_pressure
  accel_x_mps2: la_x
  accel_y_mps2: la_y
  accel_z_mps2: la_z
  quaternion_w: o_w
  quaternion_x: o_x
  quaternion_y: o_y
  quaternion_z: o_z
