"""Writes a Triton kernel's cubin and PTX, and a spec that checks them against NumPy.

On a machine with a GPU: python3 triton_softmax.py && gpufarm run softmax.yaml
"""

from pathlib import Path

import numpy
import torch  # type: ignore
import triton  # type: ignore
import triton.language as tl  # type: ignore

ROWS, COLUMNS = 4096, 4000


@triton.jit  # type: ignore
def softmax(out: tl.tensor, scores: tl.tensor, columns: tl.tensor, BLOCK: tl.constexpr) -> None:
    places = tl.program_id(0) * columns + tl.arange(0, BLOCK)
    inside = tl.arange(0, BLOCK) < columns
    row = tl.load(scores + places, mask=inside, other=-float("inf"))
    powers = tl.exp(row - tl.max(row, axis=0))
    tl.store(out + places, powers / tl.sum(powers, axis=0), mask=inside)


scores = 4 * numpy.random.default_rng(1).standard_normal((ROWS, COLUMNS), numpy.float32)
powers = numpy.exp(scores - scores.max(axis=1, keepdims=True))
numpy.save("scores.npy", scores)
numpy.save("expected.npy", powers / powers.sum(axis=1, keepdims=True))

given = torch.from_numpy(scores).cuda()
kernel = softmax[(ROWS,)](torch.empty_like(given), given, COLUMNS, BLOCK=4096, num_warps=8)
Path("softmax.cubin").write_bytes(kernel.asm["cubin"])
Path("softmax.ptx").write_text(kernel.asm["ptx"])

# Triton adds pointers to scratch memory, which this kernel does not use.
added = kernel.asm["ptx"].count("\t.param ") - 3
scratch = "".join(f"      scratch{n}: {{scalar: uint64, value: 0}}\n" for n in range(added))
Path("softmax.yaml").write_text(
    f"""\
experiments:
  - kernel: softmax
    file: [softmax.cubin, softmax.ptx]
    block: {32 * kernel.metadata.num_warps}
    grid: {ROWS}
    shared: {kernel.metadata.shared}
    args:
      out: {{output: float, count: {scores.size}}}
      scores: {{input: float, fill: scores.npy}}
      columns: {{scalar: int, value: {COLUMNS}}}
{scratch}\
    bytes: {2 * scores.nbytes}
    check: {{expect: {{out: expected.npy}}, tolerance: 1e-5}}
"""
)
