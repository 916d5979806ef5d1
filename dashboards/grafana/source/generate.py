#!/usr/bin/env python3
"""Writes the dashboards into ../json, or into the folder that is given."""

import json
import sys
from pathlib import Path

import comparison
import fleet
import history

if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[1] / "json"
    for module in comparison, history, fleet:
        text = json.dumps(module.DASHBOARD, indent=2)
        (folder / f"{module.__name__}.json").write_text(text + "\n")
