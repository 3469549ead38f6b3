"""The answer in plain words, which opens the page and is what the terminal shows."""

from collections.abc import Iterator, Sequence

from weka_compact.report.document import Paragraph
from weka_compact.summary.changes import FEWEST
from weka_compact.summary.digest import Digest
from weka_compact.summary.levels import EVERYONE, Level, Series
from weka_compact.summary.scopes import COMPLAINT, PRAISE
from weka_compact.summary.topics import Topic

_NAMED = 3  # groups in a finding
_LISTED = 5  # topics


def percent(share: float, fine: bool = False) -> str:
    return f"{share:.1%}" if fine or 0.0005 <= share < 0.0095 else f"{share:.0%}"


def counted(count: int, noun: str = "review") -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _is_tight(level: Level) -> bool:
    return level.share.high - level.share.low < 0.025


def figure(level: Level) -> str:
    return (
        f"{level.rating.value:.2f}"
        if level.rating
        else percent(level.share.value, _is_tight(level))
    )


def span(level: Level) -> str:
    if level.rating:
        return f"{level.rating.low:.2f} to {level.rating.high:.2f}"
    return " to ".join(percent(end, _is_tight(level)) for end in level.share[1:])


def stated(level: Level) -> str:
    """Such as "31% negative (25% to 38%, from 200 reviews)"."""
    value = f"mean rating {figure(level)}" if level.rating else f"{figure(level)} negative"
    return f"{value} ({span(level)}, from {counted(level.documents)})"


def movement(digest: Digest, series: Series) -> str:
    """Such as "from 20% to 61% negative since Jul 2024"."""
    change, periods = series.change, digest.periods
    assert change and periods
    ends = f"{figure(change.before)} to {figure(change.after)}"
    since = "the week of " * (periods.unit == "week") + periods.name(change.period)
    ends = f"a mean rating of {ends}" if change.after.rating else f"{ends} negative"
    return f"from {ends} since {since}"


def joined(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _topics(topics: Sequence[Topic], most: int) -> str:
    return joined([f"{topic.name} ({topic.documents:,})" for topic in topics[:most]])


def findings(digest: Digest) -> list[Paragraph]:
    """Changes come first where there are any, since they are the news."""
    everyone, changes = digest.everyone, list(_changes(digest))
    overall = stated(everyone.total)
    if everyone.total.rating:
        overall += f", with {percent(everyone.total.share.value)} negative"
    found = [*changes, *_worst(digest)] if digest.changes() else [*_worst(digest), *changes]
    found += [*_standing_out(digest), Paragraph(f"{overall}.", "Overall:")]
    for side, lead in ((COMPLAINT, "Complaints:"), (PRAISE, "Praise:")):
        topics = _topics(digest.about(everyone, side), _LISTED)
        found.append(Paragraph(f"{topics or 'no topic comes up in two reviews'}.", lead))
    return found


def _worst(digest: Digest) -> Iterator[Paragraph]:
    if len(digest.groups) < 2:
        return
    worse = [one for one in digest.groups if one.standing > 0]
    for rank, one in enumerate(worse[:_NAMED]):
        topics = digest.about(one, COMPLAINT)
        special = [topic for topic in topics if topic.particular]
        about = "stands out for complaints about" if special else "has most complaints about"
        why = f" It {about} {_topics(special or topics, 3)}." if topics else ""
        more = len(worse) - _NAMED if rank == _NAMED - 1 else 0
        rest = f" {counted(more, 'more group')} did clearly worse than the rest." * (more > 0)
        since = ""
        if (change := one.changed) and not change.worse:
            since = f" over the whole time, though {figure(change.after)} since it got better"
        text = f"{digest.name(one)}, {stated(one.total)}{since}.{why}{rest}"
        yield Paragraph(text, "Next worst:" if rank else "Worst:")
    if not worse:
        first = digest.groups[0]
        yield Paragraph(
            f"{digest.name(first)} ranks first, with {stated(first.total)}, but among "
            f"{len(digest.groups):,} groups that could be chance.",
            "No group is clearly worse than the rest.",
        )


def _standing_out(digest: Digest) -> Iterator[Paragraph]:
    """A group that is not among the worst can still have a trouble of its own."""
    named = [one for one in digest.groups if one.standing > 0][:_NAMED]
    found = []
    for one in digest.groups:
        told = {topic.name for topic in digest.reasons(one)}
        topics = [t for t in digest.about(one, COMPLAINT) if t.margin > 0 and t.name not in told]
        if topics and all(one is not other for other in named):
            found.append((topics[0], digest.name(one)))
    found.sort(key=lambda pair: -pair[0].margin)
    listed = [
        f"{name} for {topic.name} ({percent(topic.share)} of its reviews, "
        f"against {percent(topic.compared or 0)} elsewhere)"
        for topic, name in found[:_NAMED]
    ]
    if more := len(found[_NAMED:]):
        listed.append(counted(more, "more group"))
    if listed:
        yield Paragraph(f"{joined(listed)}.", "Complaints also single out:")


def _changes(digest: Digest) -> Iterator[Paragraph]:
    if digest.periods is None:
        return
    clear = digest.changes()
    for worse, lead in ((True, "Got worse:"), (False, "Got better:")):
        moved = [one for one in clear if one.change and one.change.worse == worse]
        groups = [one for one in moved if one.group != EVERYONE]
        for one in [*groups[:_NAMED], *moved[len(groups) :]]:
            why = _why(digest.reasons(one), worse) if one.group != EVERYONE or not groups else ""
            name = digest.name(one) or "all reviews together"
            yield Paragraph(f"{name}, {movement(digest, one)}.{why}", lead)
        if len(groups) > _NAMED:
            yield Paragraph(f"{counted(len(groups) - _NAMED, 'more group')}.", lead)
    if not clear:
        yield _no_change(digest)


def _why(reasons: Sequence[Topic], worse: bool) -> str:
    rises = [
        f"{topic.name} ({percent(topic.compared or 0)} to {percent(topic.share)}"
        + (")" if place else " of reviews)")
        for place, topic in enumerate(reasons[:3])
    ]
    return f" More {'complaints about' if worse else 'praise for'} {joined(rises)}." * bool(rises)


def _no_change(digest: Digest) -> Paragraph:
    tested = [(one.change.z, one) for one in (*digest.groups, digest.everyone) if one.change]
    if not tested:
        return Paragraph(
            f"That needs {FEWEST} reviews before some {digest.periods and digest.periods.unit}, "
            f"and {FEWEST} from then on.",
            "Too few reviews to look for a change.",
        )
    z, nearest = max(tested, key=lambda pair: pair[0])
    text = "What movement there is could be chance."
    if z > 0 and digest.groups:
        name = digest.name(nearest) or "all reviews together"
        text = f"The nearest to getting worse is {name}, {movement(digest, nearest)}"
        text += ", but that could be chance."
    return Paragraph(text, "No clear change over time.")
