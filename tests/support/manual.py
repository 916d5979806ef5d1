"""The examples in the manual, for tests to run."""

import re

from support.programs import ROOT


def blocks(page, language, heading=None):
    """The page's blocks of code in that language, or only those under one of its `##` headings."""
    text = (ROOT / "docs" / page).read_text()
    if heading:
        text = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)
