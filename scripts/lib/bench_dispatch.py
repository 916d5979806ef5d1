"""Empty tasks, from claim to acknowledged, beside one pgbench client that claims and finishes rows
of a plain queue with SKIP LOCKED. The ratio is ours, with the long queue, over pgbench's."""

import re

from load import POSTGRES, Farm, conclude, options_of, output_of, private_farm, swarm

AGENTS, SHORT_QUEUE = 16, 1000
PLAIN_QUEUE = """
    CREATE TABLE plain (id bigint PRIMARY KEY, state text NOT NULL DEFAULT 'queued');
    CREATE INDEX ON plain (id) WHERE state = 'queued';
    INSERT INTO plain SELECT generate_series(1, %d);
    ANALYZE plain"""
PLAIN_WORKER = """
    UPDATE plain SET state = 'running' WHERE id = (
        SELECT id FROM plain WHERE state = 'queued' ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
    RETURNING id \\gset
    UPDATE plain SET state = 'done' WHERE id = :id;
"""


def pgbench_rate(farm: Farm, queued: int, taken: int) -> float:
    farm.sql(PLAIN_QUEUE % queued, "CHECKPOINT")
    (script := farm.folder / "worker.sql").write_text(PLAIN_WORKER)
    database = farm.env["GPUFARM_DATABASE_URL"]
    said = output_of(POSTGRES / "pgbench", "-n", "-f", script, "-t", taken, database)
    return float(re.findall(r"tps = ([\d.]+)", said)[0])


def rate_with(farm: Farm, queued: int, taken: int) -> float:
    """Over the first `taken` of them."""
    farm.cli("drain", "--device=*", "--reason=until the queue is full")
    jobs = [
        farm.submit("bandwidth.dram", "--spread=any", f"--repeats={SHORT_QUEUE}")
        for _ in range(queued // SHORT_QUEUE)
    ]
    # No spec asks for no points.
    farm.sql("UPDATE farm.experiments SET point_ids = '{}'", "CHECKPOINT")
    before = int(farm.number("SELECT coalesce(max(id), 0) FROM farm.attempts"))
    farm.cli("resume", "--device=*")
    farm.wait_until(f"(SELECT ended_at FROM farm.attempts WHERE id = {before + taken}) IS NOT NULL")
    farm.sql(f"SELECT farm.close_job(id, 'cancelled', '') FROM farm.jobs WHERE id >= {jobs[0]}")
    farm.wait_for_queue()
    return taken / farm.number(
        "SELECT extract(epoch FROM max(ended_at) - min(started_at)) FROM farm.attempts"
        f" WHERE id BETWEEN {before + 1} AND {before + taken}"
    )


def main() -> None:
    options = options_of(__doc__, queued=100_000)
    taken = max(SHORT_QUEUE, options.queued // 10)
    with private_farm("--no-agent") as farm, swarm(farm, AGENTS):
        short = sorted(rate_with(farm, SHORT_QUEUE, SHORT_QUEUE) for _ in range(5))[2]
        long = rate_with(farm, options.queued, taken)
        baseline = pgbench_rate(farm, options.queued, taken)
    figures = {
        f"tasks a second, with {options.queued:,} queued": long,
        f"the same, with {SHORT_QUEUE:,} (the median of five)": short,
        "the first over the second": long / short,
        "the same, by pgbench": baseline,
    }
    conclude(options, long / baseline, figures)


if __name__ == "__main__":
    main()
