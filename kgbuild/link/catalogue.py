"""The catalogues of `ontology/`, extended by a user's folder."""

import hashlib
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.resources import files
from pathlib import Path

from kgbuild.errors import UsageError
from kgbuild.link.hardware.devices import DeviceCatalogue
from kgbuild.link.software.lexicon import Lexicon

CATALOGUE_FOLDER = "catalogues"  # within a graph's folder
_SUBJECTS = ("hardware", "software", "platforms", "lookalikes")  # a file's name begins with one


@dataclass(frozen=True)
class Catalogue:
    fingerprint: str  # changes when any catalogue file does
    hardware: DeviceCatalogue
    software: Lexicon
    platforms: Lexicon
    lookalikes: Lexicon  # models, metrics and services that are easily taken for software or a platform

    @cached_property
    def names(self) -> Lexicon:
        """All but hardware, so that a text is searched once and the longest name wins."""
        return Lexicon([*self.software, *self.platforms, *self.lookalikes])


def load_catalogue(user_folder: Path | None = None) -> Catalogue:
    """The shipped catalogues, and those in `user_folder` if it exists."""
    paths = _catalogue_files(Path(str(files("kgbuild.ontology"))))
    if user_folder and user_folder.is_dir():
        paths += _catalogue_files(user_folder)
    if strays := [path for path in paths if not path.name.casefold().startswith(_SUBJECTS)]:
        raise UsageError(f"{strays[0]} is no catalogue; begin its name with {' or '.join(_SUBJECTS)}")
    return _read_catalogue(tuple(paths), _fingerprint(paths))


@lru_cache(maxsize=4)
def _read_catalogue(paths: tuple[Path, ...], fingerprint: str) -> Catalogue:
    hardware, software, platforms, lookalikes = (
        [path for path in paths if path.name.casefold().startswith(subject)] for subject in _SUBJECTS
    )
    catalogue = Catalogue(
        hardware=DeviceCatalogue.load(hardware),
        software=Lexicon.load("software", software),
        platforms=Lexicon.load("platform", platforms),
        lookalikes=Lexicon.load("lookalike", lookalikes),
        fingerprint=fingerprint,
    )
    _refuse_shared_names(catalogue)
    return catalogue


def _catalogue_files(folder: Path) -> list[Path]:
    # Editors and spreadsheets leave hidden and lock files beside an open one.
    return sorted(path for path in folder.glob("*.[cC][sS][vV]") if not path.name.startswith((".", "~")))


def _fingerprint(paths: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        try:
            digest.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
        except OSError as error:
            raise UsageError(f"cannot read {path}: {error.strerror}") from None
    return digest.hexdigest()[:16]


def _refuse_shared_names(catalogue: Catalogue) -> None:
    for platform in catalogue.platforms:
        for spelling in platform.spellings:
            if tool := catalogue.software.lookup(spelling):
                raise UsageError(
                    f"'{spelling}' names both the software {tool.name} and the platform {platform.name}; "
                    "remove it from your catalogue"
                )
