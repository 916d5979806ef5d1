"""One job on each device of a large fleet, with the coordinator killed and started again in its
middle, beside the same on a tenth of that fleet. The ratio is the large fleet's time for each
result over the small one's."""

import os
import signal
import statistics
import sys
import time

from load import conclude, options_of, peak_mib, private_farm, swarm


def trial(agents: int) -> dict[str, float]:
    with private_farm("--no-agent") as farm:
        with swarm(farm, agents) as acknowledged:
            job = farm.submit("quick", "--kind=gpu", "--spread=each")
            tasks = farm.number("SELECT count(*) FROM farm.tasks")
            farm.wait_until(f"(SELECT max(id) FROM farm.attempts) >= {tasks / 2}")
            memory = peak_mib(farm.pid("coordinator"))
            os.kill(farm.pid("coordinator"), signal.SIGKILL)
            farm.wait_until(
                "NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = 'gpufarm')"
            )
            farm.up("--no-agent")
            farm.wait_for_queue()
            judging = farm.judging_seconds()
            memory = max(memory, peak_mib(farm.pid("coordinator")))
        results = farm.number(
            "SELECT sum(length(replace(outcomes, '-', ''))) FROM farm.task_outcomes"
        )
        stored = farm.number("SELECT count(*) FROM measurements WHERE benchmark !~ '^report'")
        return {
            "results": results,
            "seconds": farm.seconds_of(job),
            "microseconds a result": 1e6 * farm.seconds_of(job) / results,
            "seconds more until all is judged": judging,
            "points missing": farm.number("SELECT missing FROM farm.job_progress"),
            "figures acknowledged and not stored": max(0, acknowledged["figures"] - stored),
            "reports refused": acknowledged["refused"],
            "leases that ran out": farm.number(
                "SELECT count(*) FROM farm.attempts WHERE error ~ 'silent'"
            ),
            "the coordinator's peak, MiB": memory,
        }


def idle_agent() -> dict[str, float]:
    """A real one, on this host."""
    with private_farm() as farm:
        delays = []
        for _ in range(9):
            start = time.time()
            job = farm.submit("host.latency", "--param=footprint=4KiB", "--wait")
            began = farm.number(f"SELECT extract(epoch FROM time) FROM runs WHERE job = {job}")
            delays.append(1e3 * (began - start))
        memory = peak_mib(farm.pid("agent"))
    return {
        "a real agent: from starting submit to its runner's start, ms": statistics.median(delays),
        "a real agent: its peak, MiB": memory,
    }


def main() -> None:
    options = options_of(__doc__, agents=1000)
    trials = {agents: trial(agents) for agents in (options.agents // 10, options.agents)}
    figures = {
        f"{agents:,} agents: {name}": value
        for agents, found in trials.items()
        for name, value in found.items()
    }
    small, large = (found["microseconds a result"] for found in trials.values())
    conclude(options, large / small, figures | idle_agent())
    faults = "missing", "not stored", "refused", "ran out"
    sys.exit(any(value for name, value in figures.items() if name.endswith(faults)))


if __name__ == "__main__":
    main()
