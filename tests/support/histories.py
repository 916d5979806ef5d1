"""Made-up cards with a past, for tests of verdicts."""

import random

from support.result_files import result, run


class Cards:
    """Gathers the lines of a result file. Figures get seeded noise of `noise`, as a share."""

    def __init__(self, noise=0.003):
        self.lines = []
        self.noise = noise
        self.random = random.Random(1)

    def run(self, device, day=1, model="Scripted A", host="h", toolkit=None, **device_fields):
        self.day = day
        self.lines.append(run(f"SCRIPTED-{device}", model, day, host, **device_fields))
        self.lines[-1]["run"]["toolkit"] = toolkit
        return self

    def recorded(self):
        self.lines[-1]["run"]["recorded"] = True
        return self

    def figure(self, benchmark, value, params=None, telemetry=None, exact=False, **fields):
        value *= 1 if exact else self.random.gauss(1, self.noise)
        self.lines.append(result(value, params, self.day, benchmark, **fields))
        self.lines[-1]["result"]["telemetry"] = telemetry
        return self

    def no_figure(self, benchmark, status, reason, params=None):
        self.lines.append(result(0, params, self.day, benchmark))
        self.lines[-1]["result"].update(status=status, reason=reason, figures=[])
        return self


def exclude(farm, host, reason):
    farm.sql("UPDATE farm.runs SET excluded = %s WHERE host = %s", reason, host)
