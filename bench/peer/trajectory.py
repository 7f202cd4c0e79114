"""lr-trajectory with its adapted rule. It branches at every fix, so it is plain Python; vectors are complex numbers."""

from cmath import rect
from math import exp, expm1, inf, radians, tan

from planar import (
    GRAVITY_MPS2,
    clamp,
    dot,
    moved,
    offset_from,
    place_of,
    smoothing,
    wrap_deg,
)

from fusion import Check, Vote

STEPS, MARGIN, LEARN_S = 5, 1.5, 10
MIN_STEP_S, MAX_STEP_S, FIT_S, FIT_POINTS, TIMING_S, JUMP_M, WIDEST_M = (
    0.17,
    2.5,
    1.1,
    6,
    0.3,
    10,
    10,
)
TRIM_S, TURN_S, UNKNOWN_MPS2 = 5, 5, 12
CHECKS = [
    Check("lr-trajectory", name, "position", "m", "supporting", "position_fault")
    for name in ("single-step", "multi-step")
]
ABSTENTIONS = [Vote(check, abstains="needs fixes") for check in CHECKS]


def lean_mps2(angle_deg):
    return GRAVITY_MPS2 * tan(radians(clamp(wrap_deg(angle_deg), -75, 75)))


def heads_for(place, velocity, waypoint):
    if waypoint is None or abs(velocity) < 1:
        return False
    ahead = offset_from(place, waypoint)
    return dot(ahead, velocity) > 0.94 * abs(velocity) * abs(ahead)


class Manoeuvre:
    def __init__(self):
        self.waypoint = self.yaw_deg = None
        self.waypoint_at_s = self.attitude_at_s = -inf
        self.trim = 0j
        self.thrust = self.trim_thrust = self.shown = 0.0

    def follow(self, frame, speed, fade_s):
        attitude, forward, forces = None, 0.0, 0
        for _, sample in frame.samples:
            attitude = sample["attitude"] or attitude
            if sample["accelMps2"]:
                forward += sample["accelMps2"]["x"]
                forces += 1
            if sample["waypoint"] and place_of(sample["waypoint"]) != self.waypoint:
                self.waypoint, self.waypoint_at_s = (
                    place_of(sample["waypoint"]),
                    frame.time_s,
                )
        if forces:
            self.thrust += smoothing(min(frame.step_s, forces * 0.03), 0.3) * (forward / forces - self.thrust)
            self.trim_thrust += smoothing(frame.step_s, TRIM_S) * (self.thrust - self.trim_thrust)
        if attitude is None or frame.time_s - self.attitude_at_s <= 0.05:
            return
        step_s, yaw_deg = (
            min(frame.time_s - self.attitude_at_s, TRIM_S),
            attitude["yawDeg"],
        )
        right = lean_mps2(attitude["rollDeg"])
        lean = complex(-lean_mps2(attitude["pitchDeg"]), right) * rect(1, radians(yaw_deg or 0)) - self.trim
        unknown = yaw_deg is None or self.yaw_deg is None
        turn_degps = 0 if unknown else abs(wrap_deg(yaw_deg - self.yaw_deg)) / step_s
        turning = max(abs(right) if unknown or turn_degps > 3 else 0, speed * radians(turn_degps))
        fading = self.shown * (1 - smoothing(step_s, fade_s))
        self.shown = max(
            abs(lean) + abs(self.thrust - self.trim_thrust),
            min(turning, UNKNOWN_MPS2),
            fading,
        )
        self.trim += smoothing(step_s, TRIM_S) * lean
        self.yaw_deg, self.attitude_at_s = yaw_deg, frame.time_s

    def bound_mps2(self, time_s, place, velocity):
        on_leg = heads_for(place, velocity, self.waypoint)
        turn_due = time_s - self.waypoint_at_s < TURN_S or (
            on_leg and abs(offset_from(place, self.waypoint)) < TURN_S * abs(velocity)
        )
        if time_s - self.attitude_at_s > 1.5:
            return 4 if on_leg and not turn_due else UNKNOWN_MPS2
        return (2 if turn_due else 1) + 1.25 * self.shown


class Threshold:
    def __init__(self):
        self.largest = self.current = self.waiting = self.period_start_s = 0.0

    def learn(self, unexplained_m, time_s):
        self.current = max(self.current, unexplained_m)
        if time_s - self.period_start_s >= 4:
            self.largest, self.waiting = (
                max(0.99 * self.largest, self.waiting),
                self.current,
            )
            self.current, self.period_start_s = 0.0, time_s


class Point:
    """It keeps the velocity that was fitted when it came, so that each fit is made once."""

    __slots__ = ("fit_s", "on_map", "place", "time_s", "velocity")

    def __init__(self, place, time_s, on_map):
        self.place, self.time_s, self.on_map = place, time_s, on_map


class Coast:
    def __init__(self, point, steady_since_s, waypoint):
        self.place, self.velocity = point.place, point.velocity
        self.start_s = self.time_s = point.time_s
        self.steady_s = max(4, 2 * (point.time_s - steady_since_s))
        self.cruise_mps = abs(point.velocity) if heads_for(point.place, point.velocity, waypoint) else 0

    def advance(self, time_s, waypoint):
        step_s, self.time_s = time_s - self.time_s, time_s
        if self.cruise_mps > 0:
            ahead = offset_from(self.place, waypoint)
            self.place = moved(self.place, ahead * min(1, self.cruise_mps * step_s / (abs(ahead) or 1)))
        else:
            gone_s = self.steady_s * exp((self.start_s - time_s) / self.steady_s) * expm1(step_s / self.steady_s)
            self.place = moved(self.place, gone_s * self.velocity)


class Departure:
    def __init__(self, reach_m):
        self.jump, self.reach_m, self.reach_mps, self.agreeing = 0j, reach_m, 0.0, 0


class Trajectory:
    def __init__(self):
        self.points = []
        self.velocity = self.steady = 0j
        self.steady_since_s = self.learned_s = 0.0
        self.manoeuvre = Manoeuvre()
        self.thresholds = [Threshold(), Threshold()]
        self.coast = self.departure = None

    def test(self, which, start, point, bound_mps2):
        velocity, ahead_s = start.velocity, point.time_s - start.time_s
        miss = point.on_map - start.on_map - velocity * ahead_s
        allowed_m = bound_mps2 * ahead_s * (ahead_s + start.fit_s) / 2
        size_m = abs(miss - velocity * clamp(dot(miss, velocity) / (abs(velocity) ** 2 or 1), -TIMING_S, TIMING_S))
        learned = self.thresholds[which]
        limit_m = allowed_m + (WIDEST_M if self.learned_s < LEARN_S else clamp(MARGIN * learned.largest, 1, WIDEST_M))
        if self.departure is None and size_m < limit_m:
            learned.learn(size_m - allowed_m / 2, point.time_s)
        elif self.departure is None:
            for threshold in self.thresholds:
                threshold.current = threshold.waiting = 0.0
            self.coast, self.departure = (
                Coast(start, self.steady_since_s, self.manoeuvre.waypoint),
                Departure(limit_m),
            )
        return Vote(CHECKS[which], size_m, limit_m), miss

    def remember(self, point):
        self.points = points = [*self.points[1 - STEPS - FIT_POINTS :], point]
        point.velocity = self.velocity
        if len(points) < 2:
            return
        fitted = [other for other in points[:-2] if point.time_s - other.time_s <= FIT_S] + points[-2:]
        mean_s = sum([other.time_s for other in fitted]) / len(fitted)
        moments, squares = 0j, 0.0
        for other in fitted:
            moments += (other.time_s - mean_s) * other.on_map
            squares += (other.time_s - mean_s) ** 2
        self.velocity = point.velocity = moments / squares
        point.fit_s = point.time_s - fitted[0].time_s
        if abs(self.velocity - self.steady) >= 1 + abs(self.steady) / 5:
            self.steady, self.steady_since_s = self.velocity, point.time_s

    def check(self, place, time_s, bound_mps2):
        if self.points and time_s - self.points[-1].time_s > MAX_STEP_S:
            self.points = []
        points, votes, jumped = self.points, ABSTENTIONS.copy(), False
        point = Point(
            place,
            time_s,
            points[-1].on_map + offset_from(points[-1].place, place) if points else 0j,
        )
        step_s = time_s - points[-1].time_s if points else inf
        if len(points) >= 2 and step_s > 0:
            votes[0], miss = self.test(0, points[-1], point, bound_mps2)
            jumped = votes[0].statistic >= max(JUMP_M, votes[0].threshold)
            if jumped:
                self.departure.jump += miss
                for other in points:
                    other.on_map += miss
        if len(points) > STEPS and step_s > 0:
            votes[1], _ = self.test(1, points[-STEPS], point, bound_mps2)
        if step_s >= MIN_STEP_S or jumped:
            self.learned_s += step_s if points else 0
            self.remember(point)
        return votes

    def recover(self, off_m, votes):
        departure, jumped_m = self.departure, abs(self.departure.jump)
        fresh = any(vote.statistic >= vote.threshold for vote in votes)
        undone = off_m < min(jumped_m / 3, JUMP_M) and departure.reach_m < 3 * jumped_m
        agrees = off_m < departure.reach_m if jumped_m < JUMP_M else undone
        departure.agreeing = departure.agreeing + 1 if agrees and not fresh else 0
        if departure.agreeing >= STEPS:
            self.coast = self.departure = None
        elif not agrees and not fresh and jumped_m < JUMP_M:
            votes[1] = Vote(CHECKS[1], off_m, departure.reach_m)
        elif not agrees and not fresh:
            votes[0] = Vote(CHECKS[0], jumped_m, JUMP_M)

    def judge(self, frame):
        """Without a fix it abstains; it offers no positions for the track."""
        manoeuvre, time_s = self.manoeuvre, frame.time_s
        manoeuvre.follow(frame, abs(self.velocity), max(2, 2 * STEPS * frame.interval_s))
        fix = frame.epoch and frame.epoch["fix"]
        if not fix or fix["mode"] in ("fix2d", "deadReckoning", "held"):
            return ABSTENTIONS
        place = place_of(fix)
        bound_mps2 = manoeuvre.bound_mps2(time_s, place, self.velocity)
        votes = self.check(place, time_s, bound_mps2)
        if self.departure is not None:
            step_s = min(time_s - self.coast.time_s, frame.step_s)
            self.coast.advance(time_s, manoeuvre.waypoint)
            self.departure.reach_mps += bound_mps2 * step_s
            self.departure.reach_m += self.departure.reach_mps * step_s
            self.recover(abs(offset_from(self.coast.place, place)), votes)
        return votes
