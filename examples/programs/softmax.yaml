# A Triton script as a program. The host needs Python with PyTorch and Triton.
experiments:
  - program: softmax
    command: [python3, softmax.py, "{columns}"]
    files: [softmax.py]
    format: script
    params: {columns: [1024, 4096]}
