"""The ways in which a cell is quoted: by doubling, as in RFC 4180, or with WEKA's backslashes."""

import re

from weka_compact.errors import InputError

DOUBLE, SINGLE, NO_QUOTE = '"', "'", ""

_SPELLED = {"double": DOUBLE, DOUBLE: DOUBLE, "single": SINGLE, SINGLE: SINGLE, "none": NO_QUOTE}
_DOUBLED = {q: re.compile(f" *+{q}((?:[^{q}]++|{q}{q})*+)({q} *)?") for q in (DOUBLE, SINGLE)}
_WEKA_TEXT = r"""(?:[^'\\\r\n]++|\\[\\'"%tnr]|\\u001E)*+"""
_BACKSLASHED = re.compile(f" *+'({_WEKA_TEXT})' *")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


def given_quote(option: str, separator: str | None) -> str:
    quote = _SPELLED.get(option.lower())
    if quote is None:
        raise InputError(f"--quote cannot be {option!r}. Give double, single or none.")
    if quote and quote in (separator or ""):
        raise InputError("--quote and --separator cannot have the same sign.")
    return quote


def unescape(text: str) -> str:
    """Undo WEKA's backslashes."""
    return _ESCAPE.sub(_unescaped, text)


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _CONTROLS.get(code, code)


def quoted_cell(text: str, at: int, separator: str, quote: str) -> tuple[str | None, int]:
    """The cell at `at` and its end, if quotes enclose all of it.

    Otherwise None, with the end of `text` if a quote is still open there, or else -1.
    """
    wekas = _BACKSLASHED.match(text, at) if quote == SINGLE else None
    if wekas and _ends_cell(text, wekas.end(), separator):
        return unescape(wekas[1]), wekas.end()
    found = _DOUBLED[quote].match(text, at)
    if found and not found[2]:
        return None, len(text)
    if found and _ends_cell(text, found.end(), separator):
        return found[1].replace(2 * quote, quote), found.end()
    return None, -1


def _ends_cell(text: str, at: int, separator: str) -> bool:
    return at == len(text) or text.startswith((separator, "\n", "\r"), at)


def weka_separator(head: str, separator: str | None, *, is_table: bool) -> str | None:
    """The separator, if every line is as WEKA's CSVSaver writes it and some cell is quoted.

    WEKA puts single quotes around each cell with a space or a quote, which other programs do not.
    """
    if SINGLE not in head:
        return None
    for sign in [separator] if separator else ",\t;|" + "\n" * is_table:
        if len(sign) > 1 or sign == SINGLE or (sign == "\n" and not is_table):
            continue
        cell = f"""(?:'{_WEKA_TEXT}'|[^{re.escape(sign)}'" \t\r\n]*+)"""
        more = "" if sign == "\n" else f"(?:{re.escape(sign)}{cell})++"
        if re.fullmatch(f"(?:{cell}{more}(?:[\r\n]++|\\Z))++", head):
            return sign
    return None
