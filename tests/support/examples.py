"""The shipped examples, and a farm with something to plot."""

from support.programs import ROOT

RECORDED = sorted(ROOT.glob("examples/recorded/*.jsonl"))
H100, H200 = "NVIDIA H100 80GB HBM3", "NVIDIA H200"


def import_examples(farm, peer_model):
    """The shipped examples, and another tool's latency curve for that model."""
    farm.cli("import", "--recorded", *RECORDED)
    peer = ROOT / "tests/fuzz/seeds/files/gpu-benches.txt"
    farm.cli("import", peer, "--model", peer_model, "--host=lab", "--time=2026-01-01")
    return farm
