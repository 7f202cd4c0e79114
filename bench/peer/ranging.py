"""The features of code, carrier, Doppler and the receiver's clock. NaN stands for a missing value."""

import numpy as np
from columns import USUAL, compress, departure, sorted_by_owner
from planar import smoothing

LIGHT_MPS, RESET_M, ENOUGH_SIGNALS = 299_792_458, 30_000, 13
CARRIERS_MHZ = {
    "1": 1575.42,
    "2": 1227.6,
    "5": 1176.45,
    "6": 1278.75,
    "7": 1207.14,
    "8": 1191.795,
}
RANGING_CHANNEL = dict.fromkeys(["wavelength_m", "code_m", "carrier_m", "rate_mps", "accel_mps2"], np.nan)
RANGING_SKY = {
    **dict.fromkeys(["code_sum", "rate_sum", "slip_mps"], 0.0),
    **dict.fromkeys(["bias_m", "drift_mps"], np.nan),
    **dict.fromkeys(["usual_code", "usual_rate", "usual_drift"], USUAL),
}


def wavelength_m(signal):
    """Of GPS and Galileo, which the simulator has."""
    return LIGHT_MPS / 1e6 / CARRIERS_MHZ[signal["code"][0]]


def magnitude(value, unit):
    return np.log1p(np.minimum(np.fmax(abs(value) / unit, 0), 10))


def variance_level(variance, at_45_db_hz, level):
    return np.nan_to_num(np.clip(np.log10(variance / at_45_db_hz) + (level - 45) / 10, -1.5, 1.5))


def common_drift(sums, usuals, steps, floor, jump, each, owner):
    """Gives each signal's step less the one that all share, and how unusual the leaky sum of the shared ones is."""
    known, rows = ~np.isnan(steps), np.arange(len(each.sky))
    table = sorted_by_owner(steps[known], owner[known], len(rows), ENOUGH_SIGNALS)
    count = np.minimum(np.bincount(owner[known], minlength=len(rows)), ENOUGH_SIGNALS)
    shared = np.where(count < 4, 0, (table[rows, (count - 1) >> 1] + table[rows, count >> 1]) / 2)
    leaked = sums[each.sky] * (1 - smoothing(each.step_s, 30)) + shared * (abs(shared) < RESET_M)
    total = sums[each.sky] = np.where((abs(shared) > jump) & (abs(shared) < RESET_M), 0, leaked)
    return steps - shared[owner], compress(abs(departure(usuals, each.sky, total, each.step_s, floor)[1]), 30)


def clock_features(skies, each):
    sky, step_s, bias_m, drift_mps = (
        each.sky,
        each.step_s,
        each.bias_s * LIGHT_MPS,
        each.drift_sps * LIGHT_MPS,
    )
    given = ~np.isnan(bias_m + drift_mps)
    slip_m = bias_m - skies.bias_m[sky] - step_s * (drift_mps + skies.drift_mps[sky]) / 2
    slip_mps = np.where(abs(slip_m) < RESET_M, slip_m / step_s, 0)
    skies.slip_mps[sky] += given * smoothing(step_s, 5) * (slip_mps - skies.slip_mps[sky])
    skies.bias_m[sky[given]], skies.drift_mps[sky[given]] = (
        bias_m[given],
        drift_mps[given],
    )
    change = departure(skies.usual_drift, sky, drift_mps, step_s, 1, given)[1]
    return {
        "clock-bias-slip": magnitude(skies.slip_mps[sky], 0.5),
        "clock-drift-change": compress(abs(change), 30),
    }


def ranging_features(skies, channels, each, signals):
    """Gives the features of each receiver, and those of each signal."""
    channel, owner = signals.channel, signals.owner
    step_s, wavelength = (
        np.where(signals.kept, each.step_s[owner], np.nan),
        channels.wavelength_m[channel],
    )
    code_m, carrier_m, rate_mps = (
        signals.pseudorangeM,
        signals.carrierPhaseCycles * wavelength,
        -signals.dopplerHz * wavelength,
    )
    last_rate, usual_accel = (
        channels.rate_mps[channel],
        np.where(signals.fresh, np.nan, channels.accel_mps2[channel]),
    )
    carrier_step = np.where(
        signals.kept & (signals.slipped == 0),
        carrier_m - channels.carrier_m[channel],
        np.nan,
    )
    code_step = code_m - channels.code_m[channel] - carrier_step
    brief_s = np.where(step_s <= 3, step_s, np.nan)
    accel, known = (rate_mps - last_rate) / brief_s, np.nan_to_num(usual_accel)
    channels.accel_mps2[channel] = np.where(
        abs(accel) < 1, known + smoothing(step_s, 20) * (accel - known), usual_accel
    )
    (
        channels.code_m[channel],
        channels.carrier_m[channel],
        channels.rate_mps[channel],
    ) = code_m, carrier_m, rate_mps

    own_code, code_drift = common_drift(skies.code_sum, skies.usual_code, code_step, 1.5, 60, each, owner)
    own_rate, rate_drift = common_drift(
        skies.rate_sum, skies.usual_rate, (accel - usual_accel) * step_s, 1, RESET_M, each, owner
    )
    return {
        "common-code-drift": code_drift,
        "common-doppler-drift": rate_drift,
        **clock_features(skies, each),
    }, {
        "lock-time": np.minimum(
            np.where(np.isnan(signals.lockTimeS), signals.locked_s, signals.lockTimeS),
            20,
        ),
        "code-step": magnitude(own_code, 2),
        "doppler-step": magnitude(own_rate, 0.5),
        "carrier-slip": magnitude(carrier_step / brief_s - (rate_mps + last_rate) / 2, 0.5),
        "multipath-correction": magnitude(signals.multipathCorrectionM, 0.5),
        "code-variance": variance_level(signals.codeVarianceM2, 0.04, signals.level),
        "carrier-variance": variance_level(signals.carrierVarianceCycles2, 1e-5, signals.level),
        "carrier-multipath-correction": magnitude(signals.carrierMultipathCorrectionCycles, 0.02),
    }
