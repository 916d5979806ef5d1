"""Measurements of 16 samples each, from agents to commit, beside a binary COPY of the same rows
into the same tables. The ratio is ours over COPY's."""

from load import Farm, conclude, options_of, private_farm, swarm, timed

# Reports as large as an agent makes them: 500 points of two metrics.
FULL_REPORTS = "latency.constant", "--param=footprint=1KiB..63.5KiB+128"
TABLES = "farm.results", "farm.figures"


def rate_of(farm: Farm, *job: object) -> float:
    farm.sql("CHECKPOINT")
    number = farm.submit(*job, "--spread=each", "--kind=gpu")
    farm.wait_for_queue()
    stored = farm.number(f"SELECT count(*) FROM measurements WHERE job = {number}")
    return stored / farm.seconds_of(number)


def copy_rate(farm: Farm) -> float:
    stored = farm.number("SELECT count(*) FROM farm.figures")
    files = {table: farm.folder / table for table in TABLES}
    farm.sql(*(f"\\copy {table} TO '{file}' BINARY" for table, file in files.items()))
    farm.sql(f"TRUNCATE {', '.join(TABLES)}", "CHECKPOINT")
    loads = [f"\\copy {table} FROM '{file}' BINARY" for table, file in files.items()]
    return stored / timed(lambda: farm.sql(*loads))


def main() -> None:
    options = options_of(__doc__, measurements=1_000_000, agents=16)
    devices = 8 * options.agents
    with private_farm("--no-agent") as farm, swarm(farm, options.agents):
        repeats = max(1, options.measurements // (1000 * devices))
        ours = rate_of(farm, *FULL_REPORTS, f"--repeats={repeats}")
        copy = copy_rate(farm)
        suite = rate_of(farm, "full", f"--repeats={max(1, repeats // 8)}")
    figures = {
        "measurements a second, in full reports": ours,
        "the same, by COPY": copy,
        "the same, for the suite full, with its derived figures": suite,
    }
    conclude(options, ours / copy, figures)


if __name__ == "__main__":
    main()
