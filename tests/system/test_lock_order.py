"""Transactions that would deadlock if they took their locks in another order than sql/README.md's.

A test holds a row that both need, until each waits with whatever it takes before that row. Queries
that a coordinator runs with a short lock timeout run here from their files, without one.
"""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import psycopg2
import pytest

from support.programs import PATIENCE_S, ROOT, wait_until
from support.result_files import result, run, store
from support.scripted_agent import OK, RETRY, ScriptedAgent
from support.scripted_rig import sweep


@pytest.fixture
def farm(bare_farm):
    yield bare_farm
    assert "deadlock" not in bare_farm.log("postgres")


@pytest.fixture
def pool():
    with ThreadPoolExecutor() as pool:
        yield pool


@contextmanager
def holding(farm, rows):
    with closing(farm.connect()) as holder, holder.cursor() as cursor:
        cursor.execute(f"SELECT FROM {rows} FOR NO KEY UPDATE")
        assert cursor.rowcount
        yield cursor
        holder.commit()


def is_free(farm, rows):
    try:
        assert farm.sql(f"SELECT 1 FROM {rows} FOR NO KEY UPDATE NOWAIT")
    except psycopg2.errors.LockNotAvailable:
        return False
    return True


def query(farm, name, *args):
    [path] = ROOT.glob(f"sql/*/queries/{name}.sql")
    text = re.sub(r"--.*", "", path.read_text())
    values = f"({', '.join(['%s'] * len(args))})" if args else ""
    return farm.sql(f"PREPARE q AS {text} EXECUTE q {values}", *args)


def begin(farm, pool, work, *args, **options):
    """Returns once the work has ended, or waits for a lock."""
    before = farm.blocked()
    future = pool.submit(work, *args, **options)
    wait_until(lambda: future.done() or farm.blocked() > before, "it waits for a lock")
    return future


def reverse_on_disk(farm, table):
    """So that a statement with no order of its own meets the highest id first."""
    farm.sql(f"CREATE INDEX reversed ON {table} (id DESC); CLUSTER {table} USING reversed")
    farm.sql("DROP INDEX farm.reversed; ANALYZE")


def running_tasks(context, farm, count):
    agents = [ScriptedAgent(context, farm, f"SCRIPTED-{number}") for number in range(count)]
    farm.cli("submit", *sweep(2), "--spread=each")
    return agents, [agent.claim() for agent in agents]


@pytest.mark.parametrize("state", ["failed", "cancelled"])
def test_retry_against_a_late_report(context, farm, pool, state):
    [agent], [assignment] = running_tasks(context, farm, 1)
    farm.sql("SELECT farm.close_job(1, %s, 'in a test')", state)
    with farm.stalled("INSERT ON farm.runs"):
        agent.socket.send(agent.pack(report=agent.compose(assignment, end="FINISHED")))
        wait_until(farm.blocked, "the report is under way")
        retry = begin(farm, pool, farm.http, "POST", "/api/v1/jobs/1/retry?failed=true")
    assert agent.answer().status == OK
    assert retry.result(PATIENCE_S) == (200, {"id": 1, "tasks": int(state == "cancelled")})
    assert len(farm.measured()) == 2


def test_a_report_whose_task_ends_while_it_waits_does_not_go_back_for_the_job(context, farm, pool):
    running_tasks(context, farm, 1)
    with holding(farm, "farm.jobs, farm.tasks") as canceller:
        report = begin(farm, pool, query, farm, "lock_attempts", 1, "{1}")
        canceller.execute("SELECT farm.close_job(1, 'cancelled', 'in a test')")
    with pytest.raises(psycopg2.errors.SerializationFailure):
        report.result(PATIENCE_S)


def test_reports_on_running_tasks_do_not_wait_for_their_job(context, farm):
    [agent], [assignment] = running_tasks(context, farm, 1)
    with holding(farm, "farm.jobs"):
        assert agent.report(assignment, end="FINISHED") == OK


@pytest.mark.parametrize("sweeper", ["expire_leases", "end_forgotten_attempts"])
def test_cancel_against_the_end_of_several_attempts(context, farm, pool, sweeper):
    """The cancel meets the tasks in the opposite order to the sweep."""
    running_tasks(context, farm, 3)
    farm.sql("UPDATE farm.attempts SET agent_id = 1")
    reverse_on_disk(farm, "farm.tasks")
    farm.kill("coordinator")
    farm.sql("UPDATE farm.attempts SET lease_until = now()")
    sweep_args = (1, "{}") if sweeper == "end_forgotten_attempts" else ()
    with holding(farm, "farm.tasks WHERE id = 2"):
        cancel = begin(farm, pool, query, farm, "cancel_job", 1, 1)
        swept = begin(farm, pool, query, farm, sweeper, *sweep_args)
    assert cancel.result(PATIENCE_S) == [{"tasks": 3}] and swept.result(PATIENCE_S)
    query(farm, sweeper, *sweep_args)
    assert farm.column("SELECT state FROM farm.tasks") == ["cancelled"] * 3
    assert farm.column("SELECT outcome FROM farm.attempts") == ["lost"] * 3


def test_renewing_leases_takes_no_task(context, farm, pool):
    running_tasks(context, farm, 2)
    farm.sql("UPDATE farm.attempts SET agent_id = 1")
    with holding(farm, "farm.attempts WHERE id = 2"):
        renewal = begin(farm, pool, query, farm, "renew_leases", 1, '{"attempts": [2]}', 60, 10000)
        assert is_free(farm, "farm.tasks")
    assert renewal.result(PATIENCE_S)[0]["forgotten"] is True


OFFER = {"inventory": {"devices": [{"uuid": f"SCRIPTED-{number}"} for number in (2, 1, 0)]}}
HOLDS = [{"device": f"SCRIPTED-{number}", "cause": "occupied"} for number in (2, 1, 0)]


@pytest.mark.parametrize(
    "name, args",
    [
        ("drain_devices", ("{}", "in a test", "host")),
        ("resume_devices", ("{}", "host")),
        ("forget_devices", ("{}",)),
        ("lock_devices", (2, json.dumps(OFFER))),
        ("note_poll", (1, 10**6, json.dumps({"holds": HOLDS}), 60)),
    ],
)
def test_devices_are_locked_by_id(context, farm, pool, name, args):
    for number in range(3):
        ScriptedAgent(context, farm, f"SCRIPTED-{number}")
    farm.sql("UPDATE farm.devices SET agent_id = 1; UPDATE farm.agents SET online_until = now()")
    reverse_on_disk(farm, "farm.devices")
    with holding(farm, "farm.devices WHERE id = 2"):
        change = begin(farm, pool, query, farm, name, *args)
        free = [is_free(farm, f"farm.devices WHERE id = {number}") for number in (1, 3)]
    assert change.result(PATIENCE_S) and free == [False, True]


def test_a_hello_locks_its_agent_before_its_devices_as_a_poll_does(context, farm, pool):
    agent = ScriptedAgent(context, farm, "SCRIPTED-0")
    with farm.stalled("UPDATE ON farm.devices"), holding(farm, "farm.agents"):
        hello = begin(farm, pool, agent.hello)
        assert is_free(farm, "farm.devices")
    assert hello.result(PATIENCE_S).status in (OK, RETRY)


@pytest.mark.parametrize(
    "name, args",
    [("mark_runs", ("{}", None, "in a test")), ("label_runs", ("{}", '{"a": "b"}', True, "[]"))],
)
def test_runs_are_locked_by_id(farm, pool, name, args):
    store(farm, *(line for n in range(3) for line in (run(f"SCRIPTED-{n}"), result())))
    reverse_on_disk(farm, "farm.runs")
    with holding(farm, "farm.runs WHERE id = 2"):
        change = begin(farm, pool, query, farm, name, *args)
        free = [is_free(farm, f"farm.runs WHERE id = {number}") for number in (1, 3)]
    assert change.result(PATIENCE_S) and free == [False, True]


def test_submissions_that_bring_the_same_new_points_in_opposite_orders(context, farm, pool):
    ScriptedAgent(context, farm, "SCRIPTED-0")

    def submit(*names):
        experiments = [{"benchmark": name} for name in names]
        spec = farm.dir / f"{names[0]}.yaml"
        spec.write_text(json.dumps({"experiments": experiments}))
        return begin(farm, pool, farm.cli, "submit", spec)

    with farm.stalled("INSERT ON farm.experiments"):
        names = "latency.global", "bandwidth.dram"
        submissions = submit(*names), submit(*reversed(names))
    assert all(submission.result(PATIENCE_S) for submission in submissions)
    assert farm.count("farm.tasks") == 4
