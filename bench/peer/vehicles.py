"""cnn-lstm and lr-trajectory for a round of vehicles. Each is followed by itself, and all scored together."""

from math import inf, log

import numpy as np
from columns import MAX_FROZEN_S, USUAL, Columns, compress, departure
from motion import STALE_S, Airflow, Sensors, VelocitySteps, square
from planar import clamp, dot, offset_from, place_of, smoothing
from trajectory import Trajectory

from models import ROW_INTERVAL_S, Decision, Model, score_windows

WARM_UP_ROWS = 5
LIMITS = {
    "held-step": 10,
    "held-step-deviations": 30,
    "held-step-age": 15,
    "airflow-residual": 15,
    "slow-airflow-residual": 15,
    "slow-airflow-deviations": 20,
    "airflow-scatter": 5,
    "inertial-pull": 10,
    "position-slip": 10,
    "height-slip": 10,
    "manoeuvre": 10,
}
MEASURES = [
    *LIMITS,
    "held-step-confirmed",
    "held-step-confirmed-now",
    "step",
    "shock",
    "satellites",
    "accuracy",
]


class Flight:
    def __init__(self, index):
        self.index, self.rows, self.row_at_s, self.fix_at_s = index, 0, -1.0, 0.0
        self.fix = self.velocity = self.baro_m = None
        self.airflow, self.steps = Airflow(), VelocitySteps()
        self.pull = self.pull_bias = self.slip = self.slow_residual = 0j
        self.height_slip_m = self.worst_height_slip_m = self.confirmed = self.confirmed_now = 0.0

    def take_fix(self, fix, time_s, sensors):
        step_s, velocity = (
            time_s - self.fix_at_s,
            complex(fix["velNorthMps"], fix["velEastMps"]),
        )
        if self.fix is not None and step_s <= 3:
            track = offset_from(place_of(self.fix), place_of(fix)) / step_s
            if abs(track - velocity) > 25:
                self.steps.take_jump(track - velocity)
            else:
                self.steps.watch(time_s, step_s, velocity, self.airflow.once[0], sensors)
                pull = (velocity - self.velocity - sensors.gained) / step_s
                self.pull += smoothing(step_s, 4) * (pull - self.pull)
                self.pull_bias += smoothing(step_s, min(self.steps.learned_s, 60)) * (pull - self.pull_bias)
                self.slip += smoothing(step_s, 2.5) * (track - (velocity + self.velocity) / 2 - self.slip)
            slip_m = fix["altitudeM"] - self.fix["altitudeM"] - (sensors.baro_m - self.baro_m) if self.baro_m else 0
            self.height_slip_m = self.height_slip_m * (1 - smoothing(step_s, 10)) + clamp(slip_m, -50, 50)
        else:
            self.airflow.once = self.airflow.twice = None
            self.steps.take_jump(0j)
        self.airflow.smooth(velocity, sensors, step_s)
        self.fix, self.fix_at_s, self.velocity, self.baro_m = (
            fix,
            time_s,
            velocity,
            sensors.baro_m,
        )
        sensors.gained = sensors.tilt_gained = 0j

    def confirm_step(self, step_s):
        steps, airflow = self.steps, self.airflow
        if not steps.held:
            self.confirmed = self.confirmed_now = 0.0
            return
        telling = square(steps.held) / (square(steps.held) + airflow.scatter**2)
        share = clamp(dot(airflow.residual, steps.held) / square(steps.held), -1, 3)
        self.confirmed_now = 1 + telling * (share - 1)
        learned = self.confirmed + telling * smoothing(step_s, 4) * (share - self.confirmed)
        self.confirmed = 1.0 if steps.held_for_s <= 2 else learned
        if abs(self.confirmed - 1) > 0.75 or steps.held_for_s > MAX_FROZEN_S:
            steps.release()

    def measure(self, time_s, sensors):
        """The values of MEASURES."""
        steps, airflow, fix = self.steps, self.airflow, self.fix
        step_s, self.row_at_s = min(time_s - self.row_at_s, 2), time_s
        self.rows += 1
        if time_s - sensors.attitude_at_s < STALE_S:
            airflow.fit(step_s, bool(steps.held))
        self.slow_residual += smoothing(step_s, 4) * (airflow.residual - self.slow_residual)
        self.confirm_step(step_s)
        self.worst_height_slip_m = max(
            abs(self.height_slip_m),
            self.worst_height_slip_m * (1 - smoothing(step_s, 40)),
        )
        slow = abs(self.slow_residual)
        return (
            *(abs(steps.held), steps.held_deviations, steps.held_for_s),
            *(abs(airflow.residual), slow, slow / airflow.scatter, airflow.scatter),
            *(
                abs(self.pull - self.pull_bias),
                abs(self.slip),
                self.worst_height_slip_m / 5,
                abs(airflow.acceleration()),
            ),
            *(self.confirmed, self.confirmed_now, step_s, sensors.shock),
            *(log(fix["satellites"]), log(fix["horizontalAccuracyM"] or fix["hdop"])),
        )


class Vehicle:
    def __init__(self, index):
        self.index, self.flight, self.moved_s = index, None, 0.0
        self.sensors, self.trajectory, self.decision = (
            Sensors(),
            Trajectory(),
            Decision(),
        )

    def launches(self, step_s):
        if self.moved_s > 6 or self.flight is None:
            return False
        speed = abs(self.flight.airflow.once[0])
        self.moved_s += step_s if speed > 1.7 else 0
        if speed >= 4.5 and abs(self.sensors.sustained) >= 1.2:
            self.moved_s = inf
        return self.moved_s == inf


class Vehicles:
    def __init__(self):
        self.network = Model("cnn-lstm", "vehicle", "position")
        self.front_ends = Columns(noise=USUAL, rise=0.0)
        usuals = dict.fromkeys(["pull", "slip", "satellites", "accuracy", "shock"], USUAL)
        self.flights = Columns(satellites_lost=0.0, accuracy_lost=0.0, **usuals)

    def watch_front_ends(self, frames):
        readings = [
            (frame.device.detectors.index, path["noiseLevel"], frame.interval_s)
            for frame in frames
            if frame.epoch and frame.epoch["health"]
            for path in frame.epoch["health"]["frontEnds"][:1]
            if path["noiseLevel"]
        ]
        if readings:
            index, level, interval_s = map(np.array, zip(*readings))
            self.front_ends.rise[index] = departure(self.front_ends.noise, index, np.log(level), interval_s, 0.02)[0]

    def score(self, due):
        frames, measures = zip(*due)
        vehicles, flights = [frame.device.detectors for frame in frames], self.flights
        index, measured = (
            np.array([vehicle.flight.index for vehicle in vehicles]),
            dict(zip(MEASURES, np.array(measures).T)),
        )
        step_s, columns = (
            measured["step"],
            measured | {name: compress(measured[name], most) for name, most in LIMITS.items()},
        )
        for name, usuals, floor in (
            ("inertial-pull", flights.pull, 0.05),
            ("position-slip", flights.slip, 0.1),
        ):
            times = measured[name] / (usuals[index, 0] + floor)
            departure(
                usuals,
                index,
                measured[name],
                step_s,
                floor,
                suspect=(usuals[index, 2] > WARM_UP_ROWS) & (times > 3.5),
            )
            columns[f"{name}-deviations"] = compress(times, 30)
        for name, sign, floor, most in (
            ("satellites", -1, 0.08, 1),
            ("accuracy", 1, 0.15, 2),
        ):
            worst, now = (
                getattr(flights, f"{name}_lost"),
                departure(getattr(flights, name), index, measured[name], step_s, floor)[0],
            )
            worst[index] = np.maximum(sign * now, worst[index] * (1 - smoothing(step_s, 40)))
            columns[f"{name}-lost"] = np.minimum(worst[index], most)
        columns["noise-rise"] = np.clip(self.front_ends.rise[[vehicle.index for vehicle in vehicles]], 0, 0.5)
        columns["shock"] = compress(
            np.maximum(0, departure(flights.shock, index, measured["shock"], step_s, 2)[0]) / 10,
            5,
        )

        warm = [place for place, vehicle in enumerate(vehicles) if vehicle.flight.rows > WARM_UP_ROWS]
        for place in warm:
            vehicles[place].decision.row_at_s = frames[place].time_s
        score_windows(
            self.network,
            [vehicles[place].decision for place in warm],
            self.network.prepare(columns)[warm],
            0,
        )

    def judge(self, frames):
        due = []
        for frame in frames:
            vehicle = frame.device.detectors = frame.device.detectors or Vehicle(self.front_ends.add())
            vehicle.sensors.take(frame.samples)
            if vehicle.sensors.grounded:
                vehicle.flight, vehicle.moved_s = None, 0.0
            elif frame.epoch and frame.epoch["fix"]:
                if vehicle.launches(frame.interval_s) or vehicle.flight is None:
                    vehicle.flight = Flight(self.flights.add())
                vehicle.flight.take_fix(frame.epoch["fix"], frame.time_s, vehicle.sensors)
                if frame.time_s - vehicle.flight.row_at_s >= ROW_INTERVAL_S:
                    due.append((frame, vehicle.flight.measure(frame.time_s, vehicle.sensors)))
        self.watch_front_ends(frames)
        if due:
            self.score(due)
        for frame in frames:
            vehicle = frame.device.detectors
            frame.votes = [
                vehicle.decision.vote(self.network, frame),
                *vehicle.trajectory.judge(frame),
            ]
