"""The work of `ingest` and of `fleet`, by turns with alerts on and off. The ratio is the least of
the three rates with them over the same without; each rate is the median of its rounds."""

import os
import statistics
from collections.abc import Callable
from functools import partial

from bench_fleet import trial
from bench_ingest import FIGURES_OF_FULL, FULL_REPORTS, count_of, run_job
from load import RECORDING, conclude, options_of, private_farm, swarm

# A rate, and the seconds from the job's end until all of it is judged.
Outcome = tuple[float, float]


def ingest(agents: int, job: tuple[str, ...], repeats: int, *swarm_options: str) -> Outcome:
    with private_farm("--no-agent") as farm:
        with swarm(farm, agents, *swarm_options):
            number = run_job(farm, *job, f"--repeats={max(1, repeats)}")
            judging = farm.judging_seconds()
        return count_of(farm, number) / farm.seconds_of(number), judging


def fleet(agents: int) -> Outcome:
    found = trial(agents)
    return found["results"] / found["seconds"], found["seconds more until all is judged"]


def by_turns(work: Callable[[], Outcome], rounds: int) -> dict[bool, list[Outcome]]:
    outcomes: dict[bool, list[Outcome]] = {True: [], False: []}
    for turn in range(rounds):
        for is_on in (False, True) if turn % 2 else (True, False):
            os.environ["GPUFARM_ALERTS"] = str(is_on).lower()
            outcomes[is_on].append(work())
    return outcomes


def main() -> None:
    options = options_of(__doc__, rounds=3, measurements=1_000_000, agents=16, fleet=1000)
    each = options.measurements // (8 * options.agents)
    works: dict[str, Callable[[], Outcome]] = {
        "full reports": partial(ingest, options.agents, FULL_REPORTS, each // 1000),
        "a real card's full": partial(
            ingest,
            options.agents,
            ("full",),
            each // (2 * FIGURES_OF_FULL),
            f"--replay={RECORDING}",
        ),
        f"{options.fleet:,} agents": partial(fleet, options.fleet),
    }
    figures: dict[str, float] = {}
    ratios = []
    for name, work in works.items():
        outcomes = by_turns(work, options.rounds)
        on, off = ([rate for rate, _ in outcomes[is_on]] for is_on in (True, False))
        ratios.append(statistics.median(on) / statistics.median(off))
        figures |= {
            f"{name}: a second, with alerts": statistics.median(on),
            f"{name}: without": statistics.median(off),
            f"{name}: the one over the other": ratios[-1],
            f"{name}: the best round without over the worst": max(off) / min(off),
            f"{name}: seconds more until all is judged": max(late for _, late in outcomes[True]),
        }
    conclude(options, min(ratios), figures)


if __name__ == "__main__":
    main()
