"""A vehicle's reported velocity against its other sensors. Only feeds that report velocity and yaw are read."""

from math import cos, radians, sin, sqrt

import numpy as np
from planar import GRAVITY_MPS2, dot, smoothing

LAG_S, STALE_S = 0.2, 2


def square(vector):
    return vector.real * vector.real + vector.imag * vector.imag


class Sensors:
    def __init__(self):
        self.axes = (1 + 0j, 1j, 0j)
        self.attitude_at_s, self.accel_at_s = -2.0 * STALE_S, 0.0
        self.accel = self.sustained = self.gained = self.drag = self.tilt = self.tilt_gained = self.heading = 0j
        self.airspeed = self.shock = 0.0
        self.baro_m = None
        self.grounded = False

    def take_attitude(self, attitude, time_s):
        roll, pitch, yaw = (
            radians(attitude["rollDeg"]),
            radians(attitude["pitchDeg"]),
            radians(attitude["yawDeg"]),
        )
        sin_roll, cos_roll, sin_pitch, cos_pitch = (
            sin(roll),
            cos(roll),
            sin(pitch),
            cos(pitch),
        )
        turn = complex(cos(yaw), sin(yaw))
        forward, down = (
            cos_pitch * turn,
            complex(cos_roll * sin_pitch, -sin_roll) * turn,
        )
        self.axes = forward, complex(sin_roll * sin_pitch, cos_roll) * turn, down
        step_s = min(time_s - self.attitude_at_s, STALE_S)
        weight = step_s / (step_s + LAG_S)
        self.tilt += weight * (-GRAVITY_MPS2 / max(cos_roll * cos_pitch, 0.5) * down - self.tilt)
        self.tilt_gained += step_s * self.tilt
        self.heading += weight * (forward - self.heading)
        self.attitude_at_s = time_s

    def take_accel(self, force, time_s):
        x, y, z = force["x"], force["y"], force["z"]
        step_s, self.accel_at_s = min(time_s - self.accel_at_s, STALE_S), time_s
        self.shock = max(
            abs(sqrt(x * x + y * y + z * z) - GRAVITY_MPS2),
            self.shock * 15 / (step_s + 15),
        )
        if time_s - self.attitude_at_s >= STALE_S:
            return
        forward, right, down = self.axes
        weight, across = step_s / (step_s + LAG_S), forward * x + right * y
        self.drag += weight * (across - self.drag)
        self.accel += weight * (across + down * z - self.accel)
        self.sustained += step_s / (step_s + 1.5) * (self.accel - self.sustained)
        self.gained += step_s * self.accel

    def take(self, samples):
        for time_s, sample in samples:
            if sample["attitude"]:
                self.take_attitude(sample["attitude"], time_s)
            if sample["accelMps2"]:
                self.take_accel(sample["accelMps2"], time_s)
            if sample["airspeedMps"] is not None:
                self.airspeed = sample["airspeedMps"]
            if sample["baroAltitudeM"] is not None:
                self.baro_m = sample["baroAltitudeM"]
            if sample["airborne"] is not None:
                self.grounded = not sample["airborne"]


class Regression:
    """A vector as a sum of others, with gains that a Kalman filter learns."""

    def __init__(self, means, variances, variances_per_s):
        self.gains, self.covariance = (
            np.array(means, float),
            np.diag(np.array(variances, float)),
        )
        self.diagonal = self.covariance.reshape(-1)[:: len(means) + 1]
        self.limits, self.per_s = 2 * self.diagonal, np.array(variances_per_s)

    def predict(self, regressors, step_s):
        """Gives the prediction, and its variance per axis."""
        self.diagonal += step_s * self.per_s * (self.diagonal < self.limits)
        axes = np.array(regressors, complex).view(float).reshape(-1, 2)
        self.lean = self.covariance @ axes
        self.doubt = (axes.T @ self.lean).tolist()
        return complex(*(self.gains @ axes).tolist()), (self.doubt[0][0] + self.doubt[1][1]) / 2

    def learn(self, residual, noise):
        (north, shared), (_, east) = self.doubt
        scale = 1 / ((north + noise) * (east + noise) - shared * shared)
        gain = self.lean @ [
            [scale * (east + noise), -scale * shared],
            [-scale * shared, scale * (north + noise)],
        ]
        self.gains += gain @ [residual.real, residual.imag]
        self.covariance -= gain @ self.lean.T


def next_noise(noise, residual, doubt, weight):
    return noise * (1 + weight * noise / (noise + doubt) * (min(square(residual) / 2 / (noise + doubt), 9) - 1))


class Airflow:
    PRIORS = (
        [0] * 7,
        [100, 100, 9, 9, 1, 100, 4],
        [0.003, 0.003, 2e-4, 2e-4, 1e-6, 1e-3, 2e-4],
    )
    SMOOTH_S, FLOOR_MPS2 = 0.9, 0.2**2

    def __init__(self):
        self.once = self.twice = None
        self.regression = Regression(*self.PRIORS)
        self.noise, self.residual, self.scatter, self.suspect_s = 0.5, 0j, 10, 0.0

    def smooth(self, velocity, sensors, step_s):
        inputs = [
            velocity,
            sensors.drag,
            sensors.tilt,
            sensors.heading * sensors.airspeed,
            sensors.heading,
        ]
        weight = smoothing(step_s, self.SMOOTH_S)
        self.once = [old + weight * (new - old) for old, new in zip(self.once or inputs, inputs)]
        self.twice = [old + weight * (new - old) for old, new in zip(self.twice or inputs, self.once)]

    def acceleration(self):
        return (self.once[0] - self.twice[0]) / self.SMOOTH_S

    def fit(self, step_s, step_held):
        if self.suspect_s > 20:
            self.regression, self.noise, self.suspect_s = (
                Regression(*self.PRIORS),
                3 * self.noise,
                0.0,
            )
        (velocity, drag, tilt, airspeed, heading), accel, noise = (
            self.twice,
            self.acceleration(),
            self.noise,
        )
        predicted, doubt = self.regression.predict([1, 1j, drag, tilt - accel, airspeed, heading, 1j * heading], step_s)
        known = self.FLOOR_MPS2 + 0.4**2 * square(accel) + 0.05**2 * square(velocity)
        self.residual, self.scatter = velocity - predicted, sqrt(noise + doubt + known)
        if step_held:
            return
        suspect = abs(self.residual) > 3.5 * self.scatter
        self.suspect_s = max(0, self.suspect_s + (step_s if suspect else -step_s / 4))
        weight = smoothing(step_s, 120 if suspect else 30)
        self.noise = max(self.FLOOR_MPS2, next_noise(noise, self.residual, doubt + known, weight))
        if not suspect:
            self.regression.learn(self.residual, 4 * (noise + known))


class VelocitySteps:
    PRIORS = (
        [0, 0, 0.5, 0.5, 0, 0, 0],
        [1, 1, 0.2, 0.2, 0.04, 0.02, 0.1],
        [0.01, 0.01, 1e-4, 1e-4, 1e-5, 1e-5, 1e-4],
    )
    WINDOW_S, FLOOR_MPS2 = 0.15, 0.12**2

    def __init__(self):
        self.marks = []
        self.felt = self.leaned = self.recent = 0j
        self.regression = Regression(*self.PRIORS)
        self.noise, self.manoeuvre_noise, self.learned_s, self.quiet_until_s = (
            0.1,
            0.04,
            0.0,
            0.0,
        )
        self.last_tilt = self.rising = None
        self.release()

    def release(self):
        self.held, self.held_deviations, self.held_for_s = 0j, 0.0, 0.0

    def take_jump(self, jump):
        if dot(self.held, jump) < 0:
            self.release()
        self.marks, self.last_tilt = [], None

    def takes_back(self, size):
        return abs(self.held + size) < 0.5 * abs(self.held)

    def accelerations(self, time_s, step_s, velocity, sensors):
        """Gives the span, and the mean accelerations by the fixes, the accelerometer and the tilt."""
        self.felt, self.leaned, marks = (
            self.felt + sensors.gained,
            self.leaned + sensors.tilt_gained,
            self.marks,
        )
        before = marks[-1][1] if marks else (0j, 0j, 0j)
        marks.append(
            (
                time_s,
                [was + step_s * speed for was, speed in zip(before, (velocity, self.felt, self.leaned))],
            )
        )
        ends = [marks[-1]]
        for mark in reversed(marks):
            if len(ends) < 3 and mark[0] <= ends[-1][0] - self.WINDOW_S:
                ends.append(mark)
        if len(ends) < 3:
            return None
        del marks[: marks.index(ends[2])]
        (_, last), (middle_s, middle), (first_s, first) = ends
        span_s, later_s, earlier_s = (
            (time_s - first_s) / 2,
            time_s - middle_s,
            middle_s - first_s,
        )
        return span_s, *[((c - b) / later_s - (b - a) / earlier_s) / span_s for a, b, c in zip(first, middle, last)]

    def watch(self, time_s, step_s, velocity, smoothed, sensors):
        if self.held:
            self.held_for_s += step_s
        window = self.accelerations(time_s, step_s, velocity, sensors)
        if window is None:
            return
        (span_s, reported, felt, tilt), noise = window, self.noise
        tilt_rate, self.last_tilt = (
            0j if self.last_tilt is None else (tilt - self.last_tilt) / step_s,
            tilt,
        )
        predicted, doubt = self.regression.predict([1, 1j, felt, tilt, tilt_rate, smoothed, self.recent], step_s)
        size, turn = (
            (reported - predicted) * span_s,
            span_s**2 * max(square(tilt), square(self.recent), self.FLOOR_MPS2),
        )
        manoeuvre = self.manoeuvre_noise * turn
        doubt = span_s**2 * doubt + self.FLOOR_MPS2 + manoeuvre
        deviations = abs(size) / sqrt(noise + doubt)
        if self.rising and dot(size, self.rising[0]) <= square(self.rising[0]):
            (risen, risen_deviations, risen_at_s), self.rising = self.rising, None
            self.quiet_until_s = risen_at_s + 0.9 * span_s
            if self.takes_back(risen):
                self.release()
            elif risen_deviations > self.held_deviations:
                self.held, self.held_deviations, self.held_for_s = (
                    risen,
                    risen_deviations,
                    0.0,
                )
        if time_s < self.quiet_until_s:
            return
        stands = deviations > 3.5 if self.takes_back(size) else deviations > 4 and abs(size) > 2
        if self.rising or (stands and self.learned_s > 3):
            self.rising = (
                size,
                max(deviations, self.rising[1] if self.rising else 0),
                time_s,
            )
        self.noise = max(
            self.FLOOR_MPS2,
            next_noise(noise, size, doubt, smoothing(step_s, min(1 + self.learned_s, 15))),
        )
        self.manoeuvre_noise = max(
            0.08**2,
            next_noise(manoeuvre, size, noise + doubt - manoeuvre, smoothing(step_s, 6)) / turn,
        )
        self.learned_s += step_s
        if self.rising is None:
            weakening = span_s / step_s * max(2, deviations**2)
            self.regression.learn(
                size / span_s,
                weakening * (noise + self.FLOOR_MPS2 + manoeuvre) / span_s**2,
            )
            self.recent += smoothing(step_s, 2 * span_s) * (reported - self.recent)
