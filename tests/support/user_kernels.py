"""A small kernel of a user's, and specs for it."""

import base64
import hashlib

import yaml
from proto import record_pb2

SOURCE = """\
__global__ void scale(float *out, const float *in, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = FACTOR * in[i];
}
"""
ENTRY = {
    "kernel": "scale",
    "file": "scale.cu",
    "defines": {"FACTOR": 2},
    "params": {"n": 1024},
    "block": 256,
    "grid": "ceil(n / block)",
    "args": {
        "out": {"output": "float", "count": "n"},
        "in": {"input": "float", "count": "n"},
        "n": {"scalar": "int", "value": "n"},
    },
}


def kernel_spec(folder, text=SOURCE, **changes):
    """Writes the source and a spec, and returns the spec's path. None takes a key away."""
    (folder / "scale.cu").write_bytes(text if isinstance(text, bytes) else text.encode())
    entry = {key: value for key, value in {**ENTRY, **changes}.items() if value is not None}
    path = folder / "spec.yaml"
    path.write_text(yaml.safe_dump({"experiments": [entry]}, sort_keys=False))
    return path


def with_code(cards, cubin=b"made up"):
    """The lines of those cards, with that as the code of their last result."""
    packed = record_pb2.Code(cubin=cubin, function=1).SerializeToString()
    cards.lines[-1]["result"].update(
        code={"cubin": base64.b64encode(cubin).decode(), "function": 1},
        facts={"code": hashlib.sha256(packed).hexdigest()},
    )
    return cards.lines
