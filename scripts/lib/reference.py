"""Turns `gpufarm benchmarks --format json` into the reference page."""

import json
import sys
import textwrap
from collections import defaultdict
from typing import Any

INTRODUCTION = """\
# Benchmarks

This page has each built-in benchmark's method, parameters and metrics, as `gpufarm benchmarks NAME`
prints them. Defaults are the same on every card. [How gpufarm measures](method.md) covers what they
share. `scripts/update-docs` writes this page.
"""


def print_paragraph(text: str) -> None:
    print(textwrap.fill(text, 100, break_on_hyphens=False), end="\n\n")


def link(name: str) -> str:
    return f"[`{name}`](#{name.replace('.', '')})"


def describe(metric: dict[str, Any]) -> str:
    better = "" if metric["better"] == "neither" else f", {metric['better']} is better"
    return f"- `{metric['name']}` ({metric['unit']}{better}): {metric['purpose']}"


def print_params(params: list[dict[str, Any]]) -> None:
    print("| Parameter | Meaning | Takes | Default |\n|---|---|---|---|")
    for param in params:
        default = "all" if param["default"] == param["range"] else f"`{param['default']}`"
        print(f"| `{param['name']}` | {param['purpose']} | {param['range']} | {default} |")
    print()


def print_metrics(benchmark: dict[str, Any], first_use: dict[str, str]) -> None:
    """One that an earlier benchmark has described is only named."""
    known = defaultdict(list)
    for metric in benchmark["metrics"]:
        first = first_use.setdefault(describe(metric), benchmark["name"])
        if first == benchmark["name"]:
            print(describe(metric))
        else:
            known[first].append(f"`{metric['name']}`")
    for first, names in known.items():
        print(f"- {', '.join(names)}: as in {link(first)}")
    print()
    for figures in benchmark["health"]:
        print(f"[Health figure](method.md#health-figures): `{figures['metric']}`", end=" ")
        print(f"at `{figures['where']}`.\n")


def print_benchmark(benchmark: dict[str, Any], first_use: dict[str, str]) -> None:
    notes = [f"{benchmark['purpose']}.", f"Version {benchmark['version']}."]
    if benchmark["needs"]:
        notes.append(f"Needs {benchmark['needs']}.")
    if benchmark["exclusive"]:
        notes.append("Has the host to itself.")
    print(f"## {benchmark['name']}\n")
    print_paragraph(" ".join(notes))
    print_paragraph(benchmark["method"].replace("__", r"\_\_"))
    print_params(benchmark["params"])
    print_metrics(benchmark, first_use)


def main() -> None:
    benchmarks = json.load(sys.stdin)
    print(INTRODUCTION)
    print_paragraph(", ".join(link(one["name"]) for one in benchmarks))
    first_use: dict[str, str] = {}
    for benchmark in benchmarks:
        print_benchmark(benchmark, first_use)


if __name__ == "__main__":
    main()
