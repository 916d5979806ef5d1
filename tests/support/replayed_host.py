"""A real agent, on a host whose cards give what real cards once gave."""

import json
import shlex
import sys
from pathlib import Path

from support.programs import BUILD


class ReplayedHost:
    def __init__(self, farm, name):
        self.farm, self.name, self.agent = farm, name, None
        self.folder = farm.dir / f"cards-{name}"
        self.folder.mkdir()
        runner = Path(__file__).with_name("replaying_runner.py")
        command = ["env", f"PYTHONPATH={BUILD}/tests", sys.executable, runner, self.folder]
        program = self.folder / "gpufarm-runner-cuda"
        program.write_text(f"#!/bin/sh\nexec {shlex.join(map(str, command))}\n")
        program.chmod(0o755)

    def boot(self, *cards):
        """With the records of a round of `health` for each card."""
        if self.agent:
            self.agent.stop()
        by_device = {records[0]["run"]["device"]["uuid"]: records for records in cards}
        (self.folder / "cards.json").write_text(json.dumps(by_device))
        self.agent = self.farm.start_agent(self.name, env={"GPUFARM_RUNNER_DIR": str(self.folder)})
