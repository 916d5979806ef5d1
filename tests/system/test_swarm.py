"""Small forms of the benchmarks of gpufarm itself: that they run and lose nothing, not how fast."""

import json

import pytest

from support.programs import BUILD, ROOT, run

pytestmark = pytest.mark.normal_build


@pytest.mark.parametrize(
    "command",
    ["ingest --measurements=1 --agents=1", "dispatch --queued=1000", "fleet --agents=10"],
)
def test_a_benchmark_gives_its_ratio(command):
    done = run(
        ROOT / "scripts/bench", *command.split(), "--json", env={"GPUFARM_BUILD": str(BUILD)}
    )
    assert json.loads(done.stdout)["ratio"] > 0
