"""c-svm and cnn-lstm for a round of receivers at once. The two share their features, which are computed once."""

from itertools import chain
from operator import itemgetter
from types import SimpleNamespace

import numpy as np
from columns import MAX_FROZEN_S, USUAL, Columns, compress, departure, sorted_by_owner
from planar import smoothing
from ranging import RANGING_CHANNEL, RANGING_SKY, ranging_features, wavelength_m

from models import ROW_INTERVAL_S, Decision, Model, score_windows

FEWEST_IN_GROUP, FORGED_SIGNALS, FORGET_S = 5, 4, 600
FIELDS = [
    "cn0DbHz",
    "pseudorangeM",
    "carrierPhaseCycles",
    "dopplerHz",
    "slipped",
    "lockTimeS",
    "multipathCorrectionM",
    "codeVarianceM2",
    "carrierVarianceCycles2",
    "carrierMultipathCorrectionCycles",
]
NAME_OF, FIELDS_OF = itemgetter("satellite", "code"), itemgetter(*FIELDS)


def gain_db(health):
    if not health or not health["frontEnds"]:
        return None
    path = health["frontEnds"][0]
    return path["agcPercent"] and 0.6 * path["agcPercent"] if path["agcDb"] is None else path["agcDb"]


def has_range(signal):
    return signal["pseudorangeM"] is not None and (signal["carrierPhaseCycles"] or signal["dopplerHz"]) is not None


def feature_set_of(epoch):
    ranged = next(filter(has_range, epoch["signals"]), None)
    if ranged is None:
        return "cn0"
    return "observables" if epoch["clockBiasS"] is None or ranged["multipathCorrectionM"] is None else "septentrio"


class Receivers:
    def __init__(self):
        self.network = Model("cnn-lstm", "receiver", "signal")
        self.svms = {name: Model("c-svm", name, "signal") for name in ("cn0", "observables", "septentrio")}
        self.skies = Columns(
            time_s=-1.0,
            frozen_s=0.0,
            loss=0.0,
            usual_count=USUAL,
            usual_gain=USUAL,
            **RANGING_SKY,
        )
        self.groups = Columns(forgeable=False, rival=False, usual_spread=USUAL)
        self.channels = Columns(
            group=0,
            seen_at_s=-np.inf,
            locked_at_s=0.0,
            level=0.0,
            baseline=0.0,
            **RANGING_CHANNEL,
        )

    def start(self):
        decisions = {"network": Decision(), "svm": Decision(), "feature_set": "cn0"}
        return SimpleNamespace(sky=self.skies.add(), channels={}, groups={}, **decisions)

    def open_channel(self, state, signal):
        constellation, code = signal["satellite"][0], signal["code"]
        if constellation + code not in state.groups:
            name = constellation + code
            is_open = name[:2] in ("G1", "E1", "R1", "R4", "C1", "C2") and name != "G1W"
            state.groups[name] = self.groups.add(
                forgeable=is_open and name[0] in "GE", rival=is_open and name[0] != "G"
            )
        group = state.groups[constellation + code]
        return state.channels.setdefault(
            NAME_OF(signal),
            self.channels.add(group=group, wavelength_m=wavelength_m(signal)),
        )

    def gather(self, frames):
        """The round as arrays: `each` has an item per receiver, and `signals` one per tracked signal."""
        listed, channels = [], []
        for frame in frames:
            state, signals = frame.device.detectors, frame.epoch["signals"]
            own = list(map(state.channels.get, map(NAME_OF, signals)))
            if None in own:
                own = [
                    self.open_channel(state, signal) if known is None else known for known, signal in zip(own, signals)
                ]
            listed += signals
            channels += own
        values = np.fromiter(chain.from_iterable(map(FIELDS_OF, listed)), float).reshape(-1, len(FIELDS))
        owner = np.repeat(np.arange(len(frames)), [len(frame.epoch["signals"]) for frame in frames])
        tracked = values[:, 0] > 0
        signals = SimpleNamespace(owner=owner[tracked], channel=np.array(channels)[tracked])
        vars(signals).update(zip(FIELDS, values[tracked].T.copy()))
        each = SimpleNamespace(sky=np.array([frame.device.detectors.sky for frame in frames]))
        facts = [
            (
                f.time_s,
                f.interval_s,
                e["signalsPartial"],
                gain_db(e["health"]),
                e["clockBiasS"],
                e["clockDriftSps"],
            )
            for f in frames
            for e in [f.epoch]
        ]
        (
            each.time_s,
            each.interval_s,
            each.partial,
            each.gain_db,
            each.bias_s,
            each.drift_sps,
        ) = np.array(facts, float).T
        return each, signals

    def follow_levels(self, each, signals):
        skies, channels, sky, channel, owner = (
            self.skies,
            self.channels,
            each.sky,
            signals.channel,
            signals.owner,
        )
        last_s, frozen_s, cn0 = skies.time_s[sky], skies.frozen_s[sky], signals.cn0DbHz
        each.step_s = step_s = np.minimum(each.time_s - last_s, 5 * np.maximum(1, each.interval_s))
        signals.time_s, seen_at_s = each.time_s[owner], channels.seen_at_s[channel]
        signals.kept = (step_s == each.time_s - last_s)[owner] & (seen_at_s == last_s[owner])
        signals.fresh = signals.time_s - seen_at_s > FORGET_S
        level = channels.level[channel]
        signals.level = level = np.where(signals.kept, level + smoothing(step_s, 3)[owner] * (cn0 - level), cn0)
        baseline = np.where(signals.fresh, cn0, channels.baseline[channel])
        baseline += np.where((frozen_s > 0) & (frozen_s <= MAX_FROZEN_S), 0, smoothing(step_s, 60))[owner] * (
            level - baseline
        )
        signals.rise = level - baseline
        (
            channels.level[channel],
            channels.baseline[channel],
            channels.seen_at_s[channel],
        ) = (
            level,
            baseline,
            signals.time_s,
        )
        channels.locked_at_s[channel[~signals.kept]] = signals.time_s[~signals.kept]
        signals.locked_s = signals.time_s - channels.locked_at_s[channel]

        count = np.bincount(owner)
        each.rise = np.bincount(owner, signals.rise) / count
        skies.time_s[sky], skies.frozen_s[sky] = (
            each.time_s,
            np.where(abs(each.rise) > 2, frozen_s + step_s, 0),
        )
        loss = -departure(skies.usual_count, sky, np.log(count), step_s, 0.06, each.partial == 0)[0]
        each.loss = skies.loss[sky] = np.where(each.partial, skies.loss[sky], loss)

    def group_features(self, each, signals):
        """Gives the features of each group, each signal's group, and each receiver's most suspect one."""
        group, first, member, size = np.unique(self.channels.group[signals.channel], True, True, True)
        owner, rows, by_group = (
            signals.owner[first],
            np.arange(len(group)),
            np.argsort(member, kind="stable"),
        )
        levels = sorted_by_owner(signals.level[by_group], member[by_group], len(group))
        median = (levels[rows, (size - 1) >> 1] + levels[rows, size >> 1]) / 2
        signals.over_group = signals.level - median[member]
        spread, full = (
            np.bincount(member, abs(signals.over_group)) / size,
            size >= FEWEST_IN_GROUP,
        )
        widening = departure(
            self.groups.usual_spread,
            group,
            np.log1p(spread),
            each.step_s[owner],
            0.1,
            full,
        )[0]
        weakest, rivals = (
            np.full(len(each.sky), np.inf),
            self.groups.rival[group] & (size >= 3),
        )
        np.minimum.at(weakest, owner[rivals], (median + spread)[rivals])
        lead = np.maximum(0, median - spread - weakest[owner]) * (self.groups.forgeable[group] & full)
        features = {
            "group-cn0": np.clip(median, 25, 52),
            "group-spread": compress(spread, 6),
            "group-quartile-range": compress(levels[rows, size - 1 - (size >> 2)] - levels[rows, size >> 2], 10),
            "group-size": np.log(np.minimum(size, 12)),
            "group-narrowing": np.clip(-widening * full, 0, 1.5),
            "group-rise": compress(np.maximum(0, np.bincount(member, signals.rise) / size), 12),
            "group-lead": np.clip(lead, 2, 14),
            "signals-lost": np.clip(each.loss, 0, 1)[owner],
        }
        suspicion = median - 6 * spread + np.minimum(size, 10) + 3 * np.maximum(0, lead - 6)
        order = np.lexsort((-np.where(full, suspicion, size - 1000), owner))
        return (
            features,
            member,
            order[np.searchsorted(owner[order], np.arange(len(each.sky)))],
        )

    def score(self, frames):
        each, signals = self.gather(frames)
        self.follow_levels(each, signals)
        of_group, member, suspect = self.group_features(each, signals)
        of_receiver, of_signal = ranging_features(self.skies, self.channels, each, signals)
        states = [frame.device.detectors for frame in frames]

        gain = departure(
            self.skies.usual_gain,
            each.sky,
            each.gain_db,
            each.interval_s,
            0.7,
            ~np.isnan(each.gain_db),
        )[0]
        columns = {name: values[suspect] for name, values in of_group.items()} | of_receiver
        columns |= {
            "common-rise": compress(each.rise, 12),
            "gain-drop": compress(np.fmax(0, -gain), 20),
        }
        score_windows(
            self.network,
            [state.network for state in states],
            self.network.prepare(columns),
            resting_rows=2,
        )

        columns = {name: values[member] for name, values in of_group.items()} | of_signal
        columns |= {name: values[signals.owner] for name, values in of_receiver.items()}
        columns |= {
            "cn0-over-group": np.clip(signals.over_group, -10, 10),
            "cn0-rise": np.clip(signals.rise, -10, 15),
        }
        scores, sets = (
            np.empty(len(member)),
            np.array([state.feature_set for state in states]),
        )
        for name, svm in self.svms.items():
            own = np.flatnonzero((sets == name)[signals.owner])
            if len(own):
                scores[own] = svm.score(svm.prepare({feature: columns[feature][own] for feature in svm.features}))
        reached = np.fmax(
            -sorted_by_owner(-scores, signals.owner, len(frames))[:, FORGED_SIGNALS - 1],
            -700,
        )
        for state, score in zip(states, reached.tolist()):
            state.svm.take_score(score)

    def judge(self, frames):
        due = []
        for frame in frames:
            state = frame.device.detectors = frame.device.detectors or self.start()
            tracks = frame.epoch and any(signal["cn0DbHz"] for signal in frame.epoch["signals"])
            if tracks and frame.time_s - state.svm.row_at_s >= ROW_INTERVAL_S:
                state.svm.row_at_s = state.network.row_at_s = frame.time_s
                state.feature_set = feature_set_of(frame.epoch)
                due.append(frame)
        if due:
            self.score(due)
        for frame in frames:
            state = frame.device.detectors
            frame.votes = [
                state.svm.vote(self.svms[state.feature_set], frame),
                state.network.vote(self.network, frame),
            ]
