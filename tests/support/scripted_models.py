"""Made-up models for tests of crowded plots: a recorded card's results, renamed and scaled."""

import json
import uuid

from recorded_cards import scaled

from support.programs import ROOT


def scripted_model(model, factor, benchmarks):
    """The benchmarks whose names begin so, with `factor` times the H200's times and rates."""

    def change(result, figure):
        return factor if figure["unit"] in ("cycles", "ns", "GB/s") else 1

    lines, kept = [], 0
    for text in (ROOT / "examples/recorded/h200.jsonl").read_text().splitlines():
        line = json.loads(text)
        if run := line.get("run"):
            run["id"] = str(uuid.uuid5(uuid.UUID(run["id"]), model))
            run["device"].update(
                model=model, uuid=f"SCRIPTED-{uuid.uuid5(uuid.NAMESPACE_OID, model)}"
            )
            run.pop("readings", None)
        if result := line.get("result"):
            if not result["benchmark"].startswith(benchmarks):
                continue
            kept += 1
            for figure in result.get("figures", []):
                figure.pop("samples", None)
            line["result"] = scaled(result, change)
        if end := line.get("end"):
            end["results"], kept = kept, 0
        lines.append(json.dumps(line))
    return "\n".join(lines) + "\n"


def scripted_curve(path):
    """A table of latency by footprint, as dense as another tool's."""
    sizes = (round(2 ** (step / 10)) for step in range(120, 300))
    steps = ((size, 40 if size < 2**18 else 270 if size < 2**25 else 590) for size in sizes)
    path.write_text("bytes cycles\n" + "".join(f"{size} {cycles}\n" for size, cycles in steps))
    return path
