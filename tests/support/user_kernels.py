"""A small kernel of a user's, and specs for it."""

import yaml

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
