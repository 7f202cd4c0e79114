"""Votes to alerts, statuses and tracks, by the rules of src/fusion that these three detectors can reach."""

from collections import namedtuple
from hashlib import sha256

from avro_wire import branch

CLEAR_S, SUPPORT_S, STATUS_S = 15, 5, 5
LEARNED = {"cnn-lstm", "c-svm"}

Check = namedtuple("Check", "detector check aspect unit weight cause")
Vote = namedtuple("Vote", "check statistic threshold abstains", defaults=(0.0, 1.0, None))


class Fuser:
    def __init__(self):
        self.evidence = {}
        self.alert = None
        self.status_at_s = float("-inf")
        self.position = None


def vote_record(vote):
    return {
        **vote.check._asdict(),
        "statistic": vote.statistic,
        "threshold": vote.threshold,
        "abstains": vote.abstains,
    }


def hold_evidence(evidence, frame):
    for vote in frame.votes:
        if vote.abstains is not None:
            continue
        if vote.statistic >= vote.threshold:
            evidence[vote.check] = [vote, frame.time_s, 0.0]
        elif evidence and vote.check in evidence:
            evidence[vote.check][2] += min(frame.step_s, 2 * frame.interval_s)
    for check, (_, crossed_at_s, clear_for_s) in list(evidence.items()):
        if frame.time_s - crossed_at_s > SUPPORT_S if check.weight == "supporting" else clear_for_s >= CLEAR_S:
            del evidence[check]


def agree(one, other):
    return one.cause == other.cause and one.detector != other.detector and not {one.detector, other.detector} <= LEARNED


def next_line(fuser, frame):
    checks = fuser.evidence
    counting = [one for one in checks if one.weight != "supporting" or any(agree(one, other) for other in checks)]
    if bool(counting) == (fuser.alert is not None):
        return None
    if not counting:
        line, fuser.alert = (
            {**fuser.alert, "state": "resolved", "revision": 1, "timeS": frame.time_s},
            None,
        )
        return line
    name = frame.device.name
    fuser.alert = {
        "id": sha256(f"{name} {frame.record['sequence']}".encode()).hexdigest()[:16],
        "revision": 0,
        "state": "firing",
        "severity": "warning",
        "cause": counting[0].cause,
        "affects": sorted({check.aspect for check in counting}),
        "devices": [name],
        "timeS": frame.time_s,
        "onsetS": frame.time_s,
        "summary": f"{counting[0].cause} on {name}",
        "evidence": [vote_record(vote) for vote, _, _ in checks.values()],
    }
    return fuser.alert


def status_of(fuser, frame):
    device, record = frame.device, frame.record
    checked = {vote.check.aspect for vote in frame.votes if vote.abstains is None}
    trust = {
        aspect: "untrusted" if fuser.alert else "trusted" if aspect in checked else "unknown"
        for aspect in ("position", "time", "signal")
    }
    return {
        "device": device.name,
        "kind": device.kind,
        "site": device.site,
        "timeS": frame.time_s,
        "intervalS": frame.interval_s,
        "gnssTimeMs": record["gnssTimeMs"],
        "uptimeS": record["uptimeS"],
        "receivedAtMs": record["receivedAtMs"],
        "trust": trust,
        "alert": branch("Alert", fuser.alert),
        "votes": [vote_record(vote) for vote in frame.votes],
        "trustedPosition": branch("Position", fuser.position),
    }


def fuse(frame, emit):
    device = frame.device
    fuser = device.fuser
    hold_evidence(fuser.evidence, frame)
    line = next_line(fuser, frame) if fuser.evidence or fuser.alert else None
    if line is not None:
        emit("alerts", device.name, line)
    fix = frame.epoch and frame.epoch["fix"]
    if fix and fuser.alert is None:
        fuser.position = fix
        if device.kind == "vehicle":
            point = {
                "device": device.name,
                "timeS": frame.time_s,
                "uptimeS": frame.record["uptimeS"],
                "source": "gnss",
            }
            emit("tracks", device.name, {**fix, **point, "revision": 0})
    if line is not None or frame.time_s - fuser.status_at_s >= STATUS_S:
        fuser.status_at_s = frame.time_s
        emit("status", device.name, status_of(fuser, frame))
