"""Whether the general lexicon learnt from the documents that it is about to be measured on."""

from collections.abc import Sequence

from weka_compact.adaptation.material import Material
from weka_compact.files.labelled import Examples
from weka_compact.studies.general_sources import overlap_warning
from weka_compact.text.counts import chunks


def seen_by_lexicon(parts: Sequence[Examples]) -> str | None:
    """A warning, if it did."""
    return overlap_warning(texts for part in parts for texts, _ in part.file.chunks(part.rows))


def seen_labelled(material: Material) -> str | None:
    """The same for the labelled documents on which `adapt` compares its methods."""
    return overlap_warning(chunks([material.target.texts[row] for row in material.known.rows]))
