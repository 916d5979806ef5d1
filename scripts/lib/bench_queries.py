"""Questions to a farm whose fleet has run a suite again and again, at a tenth of its history and at
all of it. The ratio is the time of a plain aggregate over the view `measurements`, over that of
`gpufarm compare --by model`."""

import statistics
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from load import Farm, conclude, grow, options_of, peak_mib, private_farm, stored, swarm, timed

PLAIN_AGGREGATE = """SELECT count(*) FROM (
    SELECT avg(value) FROM measurements GROUP BY model, benchmark, version, params, metric) g"""
SERIES = "benchmark=bandwidth.dram&metric=bandwidth&param=operation=read"
DEVICE = f"SWARM-{1:032}-0"
COMMANDS = {
    "compare": "compare --by=model",
    "outliers": "outliers",
    "history": f"history --{SERIES.replace('&', ' --')} --device={DEVICE}",
}
# What each page of the dashboard asks, apart from the caller's name and the catalogue.
MODEL = "model=Made-up%20card%20"
PLOTS = "report.levels", "latency.global", "hiding.memory", "async.pipeline", "local.array"
PAGES = {
    "results, first page": ["results"],
    "page Compare": ["facets", *(f"compare?benchmark={plot}&{MODEL}0&{MODEL}1" for plot in PLOTS)],
    "page Report": [
        "facets",
        f"report?{MODEL}0",
        *(f"compare?benchmark={plot}&{MODEL}0&runs=1" for plot in PLOTS),
    ],
    "page Explore": ["facets", "compare?benchmark=latency.global&metric=cycles"],
    "page History": [
        "facets",
        f"compare?{SERIES}&runs=1",
        f"history?{SERIES}",
        f"changes?{SERIES}&each=true",
    ],
    "page Fleet": ["devices", "outliers"],
    "page Jobs": ["jobs?limit=50"],
}


def median_ms(work: Callable[[], object], times: int = 5) -> float:
    return 1e3 * statistics.median(timed(work) for _ in range(times))


def open_page(farm: Farm, requests: list[str]) -> None:
    with ThreadPoolExecutor(6) as browser:
        list(browser.map(farm.get, requests))


def ask_while_ingesting(farm: Farm, suite: str) -> dict[str, float]:
    """One card's agent delivers as fast as it can meanwhile."""
    job = farm.submit(suite, "--kind=gpu", f"--device=SWARM-{0:032}-0", "--repeats=1000")
    times = {
        name: median_ms(partial(farm.cli, *command.split(), "--format=csv"))
        for name, command in COMMANDS.items()
    }
    times |= {name: median_ms(partial(open_page, farm, asked)) for name, asked in PAGES.items()}
    farm.cli("cancel", job)
    farm.wait_for_queue()
    return times


def main() -> None:
    options = options_of(__doc__, measurements=10_000_000, agents=8)
    suite = "full" if options.agents < 100 else "quick"
    with private_farm("--no-agent") as farm, swarm(farm, options.agents):
        grow(farm, suite, options.measurements // 10)
        figures = {"measurements, at first": stored(farm)}
        early = ask_while_ingesting(farm, suite)
        grow(farm, suite, options.measurements)
        ours = median_ms(partial(farm.cli, *COMMANDS["compare"].split(), "--format=csv"))
        plain = median_ms(partial(farm.sql, PLAIN_AGGREGATE), 3)
        figures |= {
            "measurements, at last": stored(farm),
            "bytes on disk for each": farm.number("SELECT pg_database_size(current_database())")
            / stored(farm),
            "compare --by model, ms": ours,
            "the plain aggregate, ms": plain,
        }
        for name, late in ask_while_ingesting(farm, suite).items():
            figures |= {
                f"while ingesting: {name}, ms": late,
                f"    {name}, over at first": late / early[name],
            }
        figures["the coordinator's peak, MiB"] = peak_mib(farm.pid("coordinator"))
    conclude(options, plain / ours, figures)


if __name__ == "__main__":
    main()
