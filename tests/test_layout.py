"""Holds each folder to what it may include, and each program to the libraries that it may link."""

import re

import pytest

from support.programs import BIN, ROOT, run

EVERYWHERE = {"base", "proto"}
BELOW_THE_PROGRAMS = {"catalogue", "transport", "record", "spec", "analysis", "formats"}
MAY_INCLUDE = {
    "base": set(),
    "catalogue": set(),
    "transport": set(),
    "record": {"catalogue"},
    "spec": {"catalogue", "record"},
    "executor": {"catalogue", "record"},
    "analysis": {"catalogue", "record"},
    "formats": {"catalogue", "record"},
    "kernels": {"catalogue", "record"},
    "agent": {"catalogue", "transport", "record", "executor"},
    "cli": BELOW_THE_PROGRAMS | {"executor"},
    "coordinator": BELOW_THE_PROGRAMS,
}
TOOL_RUNNER, TOOL_RUNNER_MAY_INCLUDE = "kernels/tool/", {"spec", "formats"}
BUILT_IN_LIST = "kernels/built_in.h"

# The headers of a library, and where alone they may be included.
LIBRARY_HOMES = {
    r"zmq\.h": "transport/",
    r"yaml\.h": "spec/",
    r"csv\.h": "formats/",
    r"(cuda|nvml|nvrtc).*": "kernels/",
    r"(libsmartcols/)?libsmartcols\.h": "cli/",
    r"curl/.*": ("cli/", "coordinator/alerts/"),
    r"libpq-fe\.h": "coordinator/db/",
    r"microhttpd\.h": "coordinator/http/",
}

SYSTEM = {"c", "m", "dl", "pthread", "ld-linux-x86-64", "ld-linux-aarch64", "gcc_s"}
CORE = {"glib-2.0", "protobuf-c"}
MAY_LINK = {
    "gpufarm": CORE | {"jansson", "yaml-0", "csv", "curl", "smartcols"},
    "gpufarm-coordinator": CORE | {"jansson", "yaml-0", "csv", "zmq", "pq", "microhttpd", "curl"},
    "gpufarm-agent": CORE | {"zmq"},
    "gpufarm-runner-host": CORE,
    "gpufarm-runner-cuda": CORE,
    "gpufarm-runner-tool": CORE | {"jansson", "yaml-0", "csv"},
    "gpufarm-compiler": CORE,
}


def includes(pattern):
    """Each file of the product with each header that it includes, in quotes or in brackets."""
    for folder in MAY_INCLUDE:
        for path in (ROOT / folder).rglob("*"):
            if path.suffix in (".c", ".h", ".cu", ".cuh", ".def"):
                for header in re.findall(f"^#include {pattern}", path.read_text(), re.M):
                    yield str(path.relative_to(ROOT)), header


def test_every_folder_with_c_in_it_is_in_the_table():
    folders = {path.parent.name for path in ROOT.glob("*/*.c")}
    assert folders <= set(MAY_INCLUDE)


def test_a_folder_includes_only_those_that_it_may():
    def is_allowed(file, header):
        own, other = file.split("/")[0], header.split("/")[0]
        if file.startswith(TOOL_RUNNER) and other in TOOL_RUNNER_MAY_INCLUDE:
            return True
        hands_over_the_list = header == BUILT_IN_LIST and file.endswith("/main.c")
        return hands_over_the_list or other in {own} | EVERYWHERE | MAY_INCLUDE[own]

    found = list(includes('"(.*)"'))
    assert len(found) > 500
    assert [pair for pair in found if not is_allowed(*pair)] == []


@pytest.mark.parametrize("headers", LIBRARY_HOMES)
def test_a_library_is_used_in_its_folder_alone(headers):
    users = {file for file, header in includes("<(.*)>") if re.fullmatch(headers, header)}
    assert (
        users and {file for file in users if not file.startswith(LIBRARY_HOMES[headers])} == set()
    )


def test_the_analysis_does_no_input_or_output():
    users = {file for file, header in includes("<(.*)>") if header in ("stdio.h", "unistd.h")}
    assert users and not [file for file in users if file.startswith("analysis/")]


@pytest.mark.parametrize(
    "program",
    [
        pytest.param(name, marks=[pytest.mark.cuda] * name.endswith(("cuda", "compiler")))
        for name in MAY_LINK
    ],
)
def test_a_program_links_only_its_libraries(program):
    dynamic = run("readelf", "--dynamic", BIN / program).stdout
    linked = set(re.findall(r"\(NEEDED\).*\[(?:lib)?(.+?)\.so", dynamic))
    assert CORE <= linked - SYSTEM <= MAY_LINK[program]
