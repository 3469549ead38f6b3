"""The page: the answer first, then the evidence, then how to read it."""

from collections.abc import Iterator, Sequence

from weka_compact import __version__
from weka_compact.report.document import (
    Badge,
    Block,
    Card,
    Cards,
    Cell,
    Figure,
    Page,
    Paragraph,
    Section,
    Table,
)
from weka_compact.summary.digest import Digest
from weka_compact.summary.drawing import Drawing
from weka_compact.summary.findings import counted, figure, findings, movement, percent, span, stated
from weka_compact.summary.levels import EVERYONE, Series
from weka_compact.summary.scopes import COMPLAINT, MAX_DESCRIBED, PRAISE
from weka_compact.summary.topics import Topic

_OPEN = 5  # groups, and changes, that are shown unfolded and so are printed
_COMPLAINTS, _PRAISE = 6, 3  # cards of a group
_STANDINGS = {1: Badge("worse than the rest", "bad"), -1: Badge("better than the rest", "good")}


def summary_page(digest: Digest, source: str, model: str) -> Page:
    drawing, everyone, periods = Drawing(digest), digest.everyone, digest.periods
    blocks: list[Block] = [*findings(digest)]
    blocks += [Paragraph(warning, "Take care:") for warning in digest.warnings]
    plots = [drawing.ranking()] if len(digest.groups) > 1 else []
    news = [one for one in digest.changes() if one.group != EVERYONE][:1]
    plots += [plot for one in news or [everyone] for plot in drawing.over_time(one)]
    if plots:
        blocks.append(Figure("", plots, notes=[_legend(digest)]))
    if changes := digest.changes():
        parts = [_change(drawing, one, rank) for rank, one in enumerate(changes)]
        blocks.append(Section("What changed", parts))
    for side, title in ((COMPLAINT, "Complaints"), (PRAISE, "Praise")):
        if topics := digest.about(everyone, side):
            blocks.append(Section(title, [_cards("", topics, side, "")]))
    if digest.groups:
        blocks.append(Section("Groups", list(_groups(drawing))))
    if periods:
        blocks.append(Section("Over time", list(_over_time(drawing, bool(news)))))
    blocks.append(Section("How to read this", list(_method(digest, model))))

    facts = [counted(everyone.total.documents), f"from {source}"]
    facts[0] += f" in {counted(len(digest.groups), 'group')}" if digest.groups else ""
    if periods:
        facts.append(" to ".join(dict.fromkeys([periods.name(0), periods.name(len(periods) - 1)])))
    by = f", by {digest.question.by}" if digest.question.by else ""
    return Page(f"What the reviews say{by}", blocks, f"{facts[0]} {', '.join(facts[1:])}")


def _legend(digest: Digest) -> str:
    parts = ["Lines and bands are 95% intervals."]
    if len(digest.groups) > 1:
        parts.append("The order allows for small groups being less sure.")
    if any(one.standing for one in digest.groups):
        parts.append("Orange is clearly worse than the rest, and green clearly better.")
    if digest.changes():
        parts.append("Flat bars are the levels before and after the change.")
    if any(one.changed for one in digest.groups):
        parts.append("Dashes are everyone.")
    return " ".join(parts)


def _cards(caption: str, topics: Sequence[Topic], side: int, compared: str) -> Cards:
    """`compared` says what a topic's other share is of."""

    def card(topic: Topic) -> Card:
        shares = percent(topic.share)
        if topic.compared is not None:
            shares += f", against {percent(topic.compared)} {compared}"
        often = f". Described as {', '.join(topic.qualities)}" if topic.qualities else ""
        badge = Badge("stands out", "warn") if topic.particular else None
        return Card(
            topic.name, f"{counted(topic.documents)} ({shares}){often}", topic.quotes, badge
        )

    return Cards(caption, [*map(card, topics)], "bad" if side == COMPLAINT else "good")


def _change(drawing: Drawing, series: Series, rank: int) -> Section:
    digest, change = drawing.digest, series.change
    assert change
    blocks: list[Block] = [
        Paragraph(f"Before: {stated(change.before)}. Since: {stated(change.after)}."),
    ]
    if rank:  # the first is drawn with the findings
        blocks.append(Figure("", drawing.over_time(series)))
    side, caption = (
        (COMPLAINT, "Complaints that rose") if change.worse else (PRAISE, "Praise that rose")
    )
    reasons = digest.reasons(series)
    blocks.append(
        _cards(caption, reasons, side, "before")
        if reasons
        else Paragraph("No one topic rose clearly.")
    )
    badge = Badge("got worse", "bad") if change.worse else Badge("got better", "good")
    summary = f"Went {movement(digest, series)}."
    return Section(digest.name(series) or "Everyone", blocks, rank >= _OPEN, badge, summary)


def _groups(drawing: Drawing) -> Iterator[Block]:
    digest = drawing.digest
    shown = [
        (rank, one)
        for rank, one in enumerate(digest.groups, 1)
        if rank <= MAX_DESCRIBED or digest.about(one, COMPLAINT) or digest.about(one, PRAISE)
    ]
    notes = [
        "The order is by how bad a group surely is, so a small group with a bad figure may come "
        "after a large one with a better figure."
    ]
    if len(shown) < len(digest.groups):
        notes.append(
            f"Of {len(digest.groups):,} groups, these are the worst, the changed and the largest. "
            "--table writes the numbers of all."
        )
    columns = ["Group", "Verdict", "Complaints", drawing.measure, "95% interval", "Reviews"]
    rows = [_row(digest, rank, one) for rank, one in shown]
    order = 0, 3, 4, 5, 1, 2  # the figures stay in sight on a phone
    columns, rows = [columns[i] for i in order], [[row[i] for i in order] for row in rows]
    table = Table("Every group, worst first", columns, rows, len(columns), notes=notes)
    first = len(shown) if len(shown) <= _OPEN + 1 else _OPEN
    yield from [table] if first == len(shown) else []
    yield from (_group(drawing, rank, one, folded=False) for rank, one in shown[:first])
    if rest := [_group(drawing, rank, one, folded=True) for rank, one in shown[first:]]:
        yield table
        yield Section(f"The other {len(rest):,} groups, one by one", rest, folded=True)


def _row(digest: Digest, rank: int, series: Series) -> list[Cell]:
    verdict: Cell = _STANDINGS.get(series.standing, "")
    if change := series.changed:
        moved = "got worse" if change.worse else "got better"
        verdict = Badge(
            ", ".join(filter(None, [str(verdict), moved])), "bad" if change.worse else "good"
        )
    topics = ", ".join(topic.name for topic in digest.about(series, COMPLAINT)[:3])
    total = series.total
    name = f"{rank}. {digest.name(series)}"
    return [name, verdict, topics, figure(total), span(total), f"{total.documents:,}"]


def _group(drawing: Drawing, rank: int, series: Series, folded: bool) -> Section:
    digest = drawing.digest
    blocks: list[Block] = [Figure("", plots)] if (plots := drawing.over_time(series)) else []
    for side, title, most in ((COMPLAINT, "Complaints", _COMPLAINTS), (PRAISE, "Praise", _PRAISE)):
        if topics := digest.about(series, side):
            blocks.append(_cards(title, topics[:most], side, "elsewhere"))
    summary = stated(series.total)
    summary = f"{summary[0].upper()}{summary[1:]}."
    summary += f" Went {movement(digest, series)}." if series.changed else ""
    blocks = blocks or [Paragraph("No topic comes up in two of its reviews.")]
    badge = None if folded else _STANDINGS.get(series.standing)
    return Section(f"{rank}. {digest.name(series)}", blocks, folded, badge, summary)


def _over_time(drawing: Drawing, draw: bool) -> Iterator[Block]:
    everyone, periods = drawing.digest.everyone, drawing.digest.periods
    assert periods
    if draw:
        yield Figure("", drawing.over_time(everyone))
    rows = [
        [periods.name(period), figure(level), span(level), f"{level.documents:,}"]
        for period, level in everyone.periods.items()
    ]
    unit = "Week from" if periods.unit == "week" else periods.unit.capitalize()
    yield Table("All reviews", [unit, drawing.measure, "95% interval", "Reviews"], rows)


def _method(digest: Digest, model: str) -> Iterator[Block]:
    yield Paragraph(" ".join(digest.notes), "Rows.")
    yield Paragraph(
        f"They are estimated from the text by the model {model}, with weka-compact {__version__}, "
        "and corrected for a mix of good and bad reviews that differs from its training. "
        f"{digest.sides.meaning}".strip(),
        "Figures.",
    )
    yield Paragraph(
        "A 95% interval covers the luck of which reviews were written, and the model's doubt "
        "about each. It does not cover fake or repeated reviews, the customers who wrote nothing, "
        "or a model that misreads this kind of text. A model trained on other reviews can be five "
        "points out for everyone, and much more on other kinds of text, so trust differences more "
        "than levels.",
        "Intervals.",
    )
    if len(digest.groups) > 1:
        yield Paragraph(
            "A group is called worse or better than the rest only after allowing for the number "
            "of groups. If all were alike, one page in 20 would name any.",
            "Groups.",
        )
    if digest.periods:
        yield Paragraph(
            "Each series is split where before and after differ most. That is called a change "
            "only after allowing for every group and date tried: if nothing had changed, one page "
            "in 20 would report one. The date is a best guess, a slow drift shows as one step, and "
            "a short spell may be missed. A change in all reviews together may come from a change "
            "in which groups were reviewed.",
            "Changes.",
        )
    yield Paragraph(
        "A topic's count is of the reviews that name it in a clause with a clearly negative tone, "
        "or a clearly positive one, so a good review can hold a complaint. Tone is judged by "
        "machine and is sometimes wrong, so read the quotations. A topic stands out when it is "
        "clearly commoner in a group than elsewhere; among many groups, a few will have one by "
        "chance. Topics that rose with a change are leads, and are not proved to be its cause.",
        "Topics.",
    )
