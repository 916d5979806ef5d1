"""What scripts/test installs for the tests, beside the system's packages."""

import os

from support.programs import ROOT

TOOLS = ROOT / "build-tools"
POSTGRESQL = {version: TOOLS / f"postgresql-{version}/bin" for version in (14, 17, 18)}
PATH_WITH_CUDA = f"{os.environ['PATH']}:/usr/local/cuda/bin:{ROOT}/.cuda/bin"
