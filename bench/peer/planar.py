"""A horizontal vector is the complex number north + i east, and a place is (latitude, longitude) in degrees."""

from math import cos, radians, sin, sqrt

GRAVITY_MPS2 = 9.80665
EQUATOR_RADIUS_M = 6_378_137
ECCENTRICITY_SQUARED = 6.69437999014e-3


def clamp(value, low, high):
    return low if value < low else min(value, high)


def smoothing(step_s, time_constant_s):
    return step_s / (step_s + time_constant_s)


def dot(one, other):
    return one.real * other.real + one.imag * other.imag


def wrap_deg(angle_deg):
    return (angle_deg + 180) % 360 - 180


def place_of(position):
    return position["latitudeDeg"], position["longitudeDeg"]


def metres_per_degree(latitude_deg):
    latitude = radians(latitude_deg)
    stretch = 1 / sqrt(1 - ECCENTRICITY_SQUARED * sin(latitude) ** 2)
    degree_m = radians(EQUATOR_RADIUS_M * stretch)
    return degree_m * (1 - ECCENTRICITY_SQUARED) * stretch * stretch, degree_m * cos(latitude)


def offset_from(origin, place):
    north_m, east_m = metres_per_degree(origin[0])
    return complex((place[0] - origin[0]) * north_m, wrap_deg(place[1] - origin[1]) * east_m)


def moved(origin, offset):
    north_m, east_m = metres_per_degree(origin[0])
    return origin[0] + offset.real / north_m, wrap_deg(origin[1] + offset.imag / east_m)
