"""The model file: a zip of JSON and plain arrays. `docs/model-file.md` gives the format.

Opening one builds only the dataclasses named in `KINDS`, so it runs no code from the file. Their
field names are part of the format: changing one needs a step in `MIGRATIONS`.
"""

import dataclasses
import io
import json
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from weka_compact import __version__
from weka_compact.errors import InputError
from weka_compact.features.bag import Vocabulary
from weka_compact.features.compact import Lexicon
from weka_compact.features.plus import Plus, PlusLexicon
from weka_compact.models.adapted import Member, MemberScores, NaiveBayes
from weka_compact.models.hyperplane import Hyperplane
from weka_compact.models.model import Model
from weka_compact.models.predictor import WekaPredictor
from weka_compact.storage import atomic
from weka_compact.text.arrays import text_bytes
from weka_compact.text.counts import Analyser

# Step n rewrites `model.json` of format n + 1 as that of the next. It may read the zip's members.
MIGRATIONS: list[Callable[[dict[str, Any], zipfile.ZipFile], dict[str, Any]]] = []
FORMAT = 1 + len(MIGRATIONS)
MAX_UNPACKED_BYTES = 8 << 30
_ENCODERS = Lexicon, Vocabulary, Plus, PlusLexicon, Member, MemberScores
KINDS = {
    k.__name__: k for k in (Model, Analyser, *_ENCODERS, WekaPredictor, Hyperplane, NaiveBayes)
}


def save(model: Model, path: Path) -> None:
    """Write the model atomically. The same model always gives the same bytes."""
    with atomic(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        head = {"format": FORMAT, "weka_compact": __version__, "model": _pack(model, "", archive)}
        _write(archive, "model.json", json.dumps(head, indent=1, ensure_ascii=False).encode())


def load(path: Path) -> Model:
    """Open a model. Java is not started until it predicts."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path} unpacks to more than a model's limit of 8 GB.")
            head = json.loads(archive.read("model.json"))
            if head["format"] > FORMAT:
                raise InputError(
                    f"{path} has model format {head['format']}, from a newer weka-compact; this "
                    f"one reads up to format {FORMAT}. Upgrade to open it."
                )
            for step in MIGRATIONS[head["format"] - 1 :]:
                head = step(head, archive)
            model = _unpack(head["model"], archive)
            if not isinstance(model, Model):
                raise TypeError("no model")
            return model
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"There is no model {path}. Make one with `weka-compact train`.") from None
    except (*_DAMAGE, IsADirectoryError):
        raise InputError(
            f"{path} is damaged, or is not a weka-compact model. Check that the model comes first "
            "in the command. Otherwise copy it again, or make a new one with `weka-compact train`."
        ) from None


_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError),
    *(LookupError, TypeError, ValueError, AttributeError),
)


def _write(archive: zipfile.ZipFile, name: str, data: bytes) -> str:
    member = zipfile.ZipInfo(name)
    member.external_attr = 0o644 << 16
    archive.writestr(member, data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return name


def _pack(value: Any, name: str, archive: zipfile.ZipFile) -> Any:
    def parts(kind: str, fields: dict[str, Any]) -> dict[str, Any]:
        inner = {k: _pack(v, f"{name}/{k}".lstrip("/"), archive) for k, v in fields.items()}
        return {"kind": kind, "fields": inner}

    if dataclasses.is_dataclass(value):
        kind = type(value).__name__
        if isinstance(value, WekaPredictor):
            value.check_reopens()
        assert kind in KINDS, f"{kind} is not a registered kind of part"
        return parts(kind, {f.name: getattr(value, f.name) for f in dataclasses.fields(value)})
    if isinstance(value, pa.StringArray):
        offsets, data = text_bytes(value)
        return parts("strings", {"lengths": np.diff(offsets), "utf8": data.to_pybytes()})
    if isinstance(value, sp.csr_array):
        return parts(
            "sparse", {k: getattr(value, k) for k in ("data", "indices", "indptr", "shape")}
        )
    if isinstance(value, np.ndarray):
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        return {"kind": "array", "member": _write(archive, f"{name}.npy", buffer.getvalue())}
    if isinstance(value, bytes):
        return {"kind": "bytes", "member": _write(archive, f"{name}.bin", value)}
    if isinstance(value, tuple):
        return [_pack(item, f"{name}/{i}", archive) for i, item in enumerate(value)]
    return {"kind": "json", "value": value} if isinstance(value, dict | list) else value


def _unpack(node: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(node, list):
        return tuple(_unpack(item, archive) for item in node)
    if not isinstance(node, dict):
        return node
    kind = node["kind"]
    if kind == "json":
        return node["value"]
    if kind == "bytes":
        return archive.read(node["member"])
    if kind == "array":
        return np.load(io.BytesIO(archive.read(node["member"])), allow_pickle=False)
    fields = {name: _unpack(part, archive) for name, part in node["fields"].items()}
    if kind == "strings":
        offsets = np.append(0, np.cumsum(fields["lengths"])).astype(np.int32)
        buffers = pa.py_buffer(offsets), pa.py_buffer(fields["utf8"])
        strings = pa.StringArray.from_buffers(len(offsets) - 1, *buffers)
        strings.validate(full=True)
        return strings
    if kind == "sparse":
        shape = fields.pop("shape")
        matrix = sp.csr_array((fields["data"], fields["indices"], fields["indptr"]), shape=shape)
        matrix.check_format(full_check=True)
        return matrix
    if unknown := fields.keys() - {field.name for field in dataclasses.fields(KINDS[kind])}:
        raise InputError(
            f"{archive.filename} gives its {kind} a field {min(unknown)!r}, which this "
            "weka-compact does not know. Upgrade to open it."
        )
    return KINDS[kind](**fields)
