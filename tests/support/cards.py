"""The recorded cards of tests/cards."""

import tarfile

from support.programs import ROOT


def unpack_cards(folder, *also):
    """Returns a folder of result files for each card, with those of the subfolders in `also`."""
    for shelf in ".", *also:
        for archive in (ROOT / "tests/cards" / shelf).glob("*.tar.xz"):
            card = folder / archive.name.removesuffix(".tar.xz")
            card.mkdir()
            with tarfile.open(archive) as files:
                for member in files:
                    (card / member.name).write_bytes(files.extractfile(member).read())
    return sorted(folder.iterdir())
