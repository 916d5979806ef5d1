"""Questions to a farm whose fleet has run a suite again and again, at a tenth of its history and at
all of it. The ratio is the time of a plain aggregate over the same figures as a row each, over
that of `gpufarm compare --by model`."""

import statistics
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from load import Farm, conclude, grow, options_of, peak_mib, private_farm, stored, swarm, timed
from row_tables import PLAIN_AGGREGATE, copy_into_rows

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
CURVE = "benchmark=latency.global&metric=cycles"
PAGES = {
    "results, first page": ["results"],
    "page Overview": ["check", "alerts", "jobs?state=running&state=queued", "changes?since=30d"],
    "page Compare": [
        "facets",
        *(f"compare?benchmark={plot}&{MODEL}0&{MODEL}1" for plot in PLOTS),
        f"series?{'&'.join(f'benchmark={plot}' for plot in PLOTS)}&{MODEL}0&{MODEL}1",
    ],
    "page Report": ["facets", f"report?{MODEL}0&{MODEL}1"],
    "page Explore": ["facets", f"series?{CURVE}", f"compare?{CURVE}"],
    "page History": [
        "facets",
        "series?benchmark=bandwidth.dram&metric=bandwidth",
        f"history?{SERIES}&fit=5000",
        f"changes?{SERIES}",
    ],
    "page Fleet": ["devices", "outliers", "check"],
    "page Jobs": ["jobs?limit=50"],
}
# Each asked once at the end. With every series, a row for each job or device would pass the limit.
FILTERS = (
    "job=2 benchmark=latency.* metric=cycles param=operation=read model=*3 arch=sm_0 host=swarm0007"
    f" device={DEVICE} driver=2 tag=week=3 label=rack=1 since=1m until=1m host=nowhere vbios=none"
).split()
GROUPINGS = "arch host driver toolkit vbios version tag:week label:rack param:operation".split()
GROUPINGS += [f"{by} --benchmark=bandwidth.*" for by in ("job", "device")]
GROUPINGS += ["job --job=2 --job=3", "time --since=1m"]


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


def ask_everything(farm: Farm) -> dict[str, float]:
    pages = {f"first page of results, {wanted}": f"results?{wanted}" for wanted in FILTERS}
    times = {name: median_ms(partial(farm.get, route), 1) for name, route in pages.items()}
    for by in GROUPINGS:
        words = f"compare --format=csv --by {by}".split()
        times[f"compare --by {by}"] = median_ms(partial(farm.cli, *words), 1)
    return {f"{name}, ms": ms for name, ms in times.items()}


def main() -> None:
    options = options_of(__doc__, measurements=10_000_000, agents=8)
    suite = "full" if options.agents < 100 else "quick"
    with private_farm("--no-agent") as farm:
        with swarm(farm, options.agents, "--driver=1"):
            grow(farm, suite, options.measurements // 10, "--tag=week=1")
            figures = {"measurements, at first": stored(farm)}
            early = ask_while_ingesting(farm, suite)
            grow(farm, suite, options.measurements // 2, "--tag=week=2")
        farm.sql("UPDATE farm.agents SET online_until = now()")
        with swarm(farm, options.agents, "--driver=2"):
            grow(farm, suite, options.measurements, "--tag=week=3")
            for name, late in ask_while_ingesting(farm, suite).items():
                figures |= {
                    f"while ingesting: {name}, ms": late,
                    f"    {name}, over at first": late / early[name],
                }
        farm.cli("label", "rack=0", "--host=swarm*")
        farm.cli("label", "rack=1", "--host=swarm000[4-7]", "--replace")
        figures |= {"measurements, at last": stored(farm), **ask_everything(farm)}
        figures["the coordinator's peak, MiB"] = peak_mib(farm.pid("coordinator"))
        ours = median_ms(partial(farm.cli, *COMMANDS["compare"].split(), "--format=csv"))
        copy_into_rows(farm, for_reading=True)
        plain = median_ms(partial(farm.sql, PLAIN_AGGREGATE), 3)
        figures |= {"compare --by model, ms": ours, "the plain aggregate, ms": plain}
    conclude(options, plain / ours, figures)


if __name__ == "__main__":
    main()
