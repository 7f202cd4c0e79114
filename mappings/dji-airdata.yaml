# A DJI flight record, exported as CSV by Airdata in metric or imperial units.
# Its position and height are outputs of DJI's navigation filter. Its datetime has whole seconds, so it only dates the flight.
recognizedBy: [time(millisecond), latitude, flycState]
fused: true
columns:
  uptime_s: { column: time(millisecond), unit: ms }
  received_at: { column: datetime(utc), optional: true }
  latitude_deg: latitude
  longitude_deg: longitude
  altitude_m:
    - altitude_above_seaLevel(meters)
    - { column: altitude_above_seaLevel(feet), unit: ft }
  vel_north_mps:
    - xSpeed(m/s)
    - { column: xSpeed(mph), unit: mph }
    - { column: xSpeed(km/h), unit: km/h }
  vel_east_mps:
    - ySpeed(m/s)
    - { column: ySpeed(mph), unit: mph }
    - { column: ySpeed(km/h), unit: km/h }
  vel_down_mps:
    - zSpeed(m/s)
    - { column: zSpeed(mph), unit: mph }
    - { column: zSpeed(km/h), unit: km/h }
  satellites: satellites
  roll_deg: roll(degrees)
  pitch_deg: pitch(degrees)
  yaw_deg: compass_heading(degrees)
