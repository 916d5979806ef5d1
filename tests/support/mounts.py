"""Shows a program other files than the kernel's own, in a mount namespace of its own."""

import os
import shlex
import shutil

import pytest

from support.programs import BIN, install_runner

needs_mounts = pytest.mark.skipif(os.geteuid() != 0, reason="mounting takes root")


def with_mounts(mounts):
    """The words to put before a command. `mounts` has, for each path, what is to stand there."""
    steps = [
        f"mount --bind {shlex.quote(str(source))} {path.replace('/proc/self', '/proc/$$')}"
        for path, source in mounts.items()
    ]
    return shutil.which("unshare"), "--mount", "sh", "-c", " && ".join([*steps, 'exec "$@"']), "sh"


def runner_with_mounts(folder, kind, mounts):
    """The variables under which the "cuda" or "host" runner is the only one, and has the mounts."""
    return install_runner(folder, kind, *with_mounts(mounts), BIN / f"gpufarm-runner-{kind}")


def write_tree(top, files):
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(f"{text}\n")
    return top
