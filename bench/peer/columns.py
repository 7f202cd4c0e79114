"""State as one array per field, so that a step runs for all devices or signals at once."""

import numpy as np
from planar import smoothing

MAX_FROZEN_S = 300


class Columns:
    def __init__(self, **defaults):
        self.defaults, self.count, self.capacity = defaults, 0, 0
        for name, default in defaults.items():
            setattr(self, name, np.full((0, *np.shape(default)), default))

    def add(self, **values):
        """Gives the index of the new row."""
        if self.count == self.capacity:
            more = max(1024, self.capacity)
            self.capacity += more
            for name, default in self.defaults.items():
                setattr(
                    self,
                    name,
                    np.concatenate(
                        [
                            getattr(self, name),
                            np.full((more, *np.shape(default)), default),
                        ]
                    ),
                )
        for name, value in values.items():
            getattr(self, name)[self.count] = value
        self.count += 1
        return self.count - 1


# The usual level of a quantity: mean, variance, seconds learned and seconds frozen.
USUAL = np.zeros(4)


def departure(usuals, rows, value, step_s, floor, wanted=slice(None), suspect=False):
    """How far values are from their usual levels, plainly and in scatters. Learns those that are `wanted`."""
    mean, variance, learned_s, frozen_s = usuals[rows].T
    mean = np.where(learned_s == 0, value, mean)
    difference, scatter, warm = (
        value - mean,
        np.sqrt(variance + floor * floor),
        learned_s >= 10,
    )
    limit = np.where(warm, 4 * scatter, np.inf)
    frozen_s = np.where(suspect | (abs(difference) > limit), frozen_s + step_s, 0)
    learns = (frozen_s == 0) | (frozen_s > MAX_FROZEN_S)
    weight = learns * smoothing(step_s, np.minimum(learned_s + step_s, np.maximum(90, 20 * step_s)))
    limited = np.clip(difference, -limit, limit)
    after = [
        mean + weight * limited,
        variance + weight * (limited**2 - variance),
        learned_s + learns * step_s,
        frozen_s,
    ]
    usuals[rows[wanted]] = np.array(after).T[wanted]
    return difference, np.where(warm, difference / scatter, 0)


def compress(value, limit):
    return np.copysign(np.log1p(np.minimum(abs(value), limit)), value)


def ranks_within(owner):
    """Each item's place among those of its owner. `owner` is sorted."""
    counts = np.bincount(owner)
    return np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


def sorted_by_owner(values, owner, owners, most=None):
    """A row for each owner with its first `most` values in order, and NaN after them."""
    rank = ranks_within(owner)
    table = np.full((owners, max(most or 4, rank.max(initial=0) + 1)), np.nan)
    table[owner, rank] = values
    return np.sort(table[:, :most], axis=1)
