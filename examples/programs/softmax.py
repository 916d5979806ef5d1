"""Times a softmax over the rows of a matrix, in Triton, and prints its figures for gpufarm."""

import json
import sys

import torch  # type: ignore
import triton  # type: ignore
import triton.language as tl  # type: ignore

ROWS = 16384


@triton.jit  # type: ignore
def softmax(source: tl.tensor, target: tl.tensor, COLUMNS: tl.constexpr) -> None:
    places = tl.program_id(0) * COLUMNS + tl.arange(0, COLUMNS)
    row = tl.load(source + places)
    powers = tl.exp(row - tl.max(row))
    tl.store(target + places, powers / tl.sum(powers))


def print_figure(metric: str, value: float, unit: str) -> None:
    print(json.dumps({"benchmark": "softmax", "metric": metric, "value": value, "unit": unit}))


def main(columns: int) -> None:
    source = torch.randn(ROWS, columns, device="cuda")
    target = torch.empty_like(source)
    ms = triton.testing.do_bench(lambda: softmax[(ROWS,)](source, target, columns))
    torch.testing.assert_close(target, torch.softmax(source, dim=1))
    print_figure("time", ms, "ms")
    print_figure("bandwidth", 2 * source.nbytes / ms / 1e6, "GB/s")


if __name__ == "__main__":
    main(int(sys.argv[1]))
