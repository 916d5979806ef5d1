"""A real agent, on a host whose cards give what real cards once gave."""

import json

from support.programs import install_python_runner


class ReplayedHost:
    def __init__(self, farm, name):
        self.farm, self.name, self.agent = farm, name, None
        self.folder = farm.dir / f"cards-{name}"
        self.folder.mkdir()
        self.env = install_python_runner(self.folder, "replaying_runner.py")

    def boot(self, *cards):
        """With the records of a round of `health` for each card."""
        if self.agent:
            self.agent.stop()
        by_device = {records[0]["run"]["device"]["uuid"]: records for records in cards}
        (self.folder / "cards.json").write_text(json.dumps(by_device))
        self.agent = self.farm.start_agent(self.name, env=self.env)
