# rostopic echo -p /mavros/global_position/raw/fix
# The altitude is left out: it is above the ellipsoid, not above sea level.
recognizedBy: [field.header.stamp, field.latitude, field.position_covariance_type]
columns:
  uptime_s: { column: field.header.stamp, unit: ns }
  latitude_deg: field.latitude
  longitude_deg: field.longitude
