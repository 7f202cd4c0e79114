"""Records to frames. Time is the uptime or else the arrival, with none of fixwatch's checks of claimed time."""

from fusion import Fuser

WITHOUT_EPOCH_S = 1.25


class Frame:
    __slots__ = (
        "device",
        "epoch",
        "interval_s",
        "record",
        "samples",
        "step_s",
        "time_s",
        "votes",
    )

    def __init__(self, device, record):
        self.device = device
        self.record = record
        self.epoch = record["epoch"]
        self.samples = device.samples
        self.time_s = device.time_s
        self.step_s = device.time_s - device.frame_at_s
        self.interval_s = device.interval_s
        self.votes = []


class Device:
    def __init__(self, record):
        self.name = record["device"]
        self.kind = record["kind"]
        self.site = None
        self.sequence = -1
        self.clock = "monotonicS" if record["uptimeS"] is None else "uptimeS"
        self.clock_s = record[self.clock]
        self.time_s = self.frame_at_s = 0.0
        self.epoch_at_s = None
        self.interval_s = 1.0
        self.epochs = 0
        self.samples = []
        self.detectors = None
        self.fuser = Fuser()

    def learn_interval(self):
        gap_s = 0 if self.epoch_at_s is None else self.time_s - self.epoch_at_s
        self.epoch_at_s = self.time_s
        if gap_s < 0.001:
            return
        if self.epochs == 0 or (self.epochs < 5 and gap_s < self.interval_s):
            self.interval_s = gap_s
        else:
            self.interval_s += 0.2 * (min(gap_s, 2 * self.interval_s) - self.interval_s)
        self.epochs += 1

    def take(self, record):
        """Gives the frame that the record closes, if any."""
        if record["sequence"] <= self.sequence:
            return None
        self.sequence = record["sequence"]
        self.time_s = time_s = self.time_s + (record[self.clock] - self.clock_s)
        self.clock_s = record[self.clock]
        if record["site"] is not None:
            self.site = record["site"]
        if record["sample"] is not None:
            self.samples.append((time_s, record["sample"]))
        if record["epoch"] is not None:
            self.learn_interval()
        elif not self.samples or time_s - self.frame_at_s < WITHOUT_EPOCH_S:
            return None
        frame = Frame(self, record)
        self.frame_at_s = time_s
        self.samples = []
        return frame
