"""What the examiner says about a case: a TOML file of text fields, all of them optional."""

import tomllib
from pathlib import Path

import msgspec

from voxweigh.audio.reading import listing, located, open_text
from voxweigh.errors import InputError
from voxweigh.evidence.verbal import VerbalScale
from voxweigh.files import PathLike


class CaseDetails(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    reference: str = ""
    laboratory: str = ""
    examiner: str = ""
    same_speaker: str = "The questioned speaker is the known speaker."
    different_speaker: str = "The questioned speaker is someone else from the relevant population."
    """This and `same_speaker` are the two propositions."""
    language: str = ""
    speaking_style: str = ""
    time_gap: str = ""
    population_relevance: str = ""
    notes: str = ""
    verbal_scale: dict[str, float] = {}
    """Each strength's words, and the LR above which they apply. Empty for the default."""

    @property
    def scale(self) -> VerbalScale:
        bands = sorted((edge, words) for words, edge in self.verbal_scale.items())
        return VerbalScale(tuple(bands)) if bands else VerbalScale()


def read_details(given: PathLike | CaseDetails) -> CaseDetails:
    if isinstance(given, CaseDetails):
        return given
    with open_text(Path(given), max_megabytes=1) as file, located(given):
        text = file.read()
        try:
            fields = {
                name.lower().replace("-", "_"): v if isinstance(v, dict | list) else str(v)
                for name, v in tomllib.loads(text).items()
            }
        except (ValueError, RecursionError) as error:
            raise InputError(
                f'is not TOML ({error}); write lines like language = "Dutch"'
            ) from error
        try:
            details = msgspec.convert(fields, CaseDetails)
        except msgspec.ValidationError as error:
            known = listing(CaseDetails.__struct_fields__)
            raise InputError(f"{error}; the fields are {known}") from error
        _ = details.scale  # A wrong scale is refused before the long work.
    return details
