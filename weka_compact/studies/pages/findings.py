"""Each claim with its status, rule and evidence."""

from collections import Counter
from collections.abc import Mapping, Sequence

from weka_compact.report.document import Badge, Block, Command, Paragraph, Section, Table, Tone
from weka_compact.studies.claims import Claim, Finding, Status, assess
from weka_compact.studies.run import Run

_TONES: dict[Status, Tone] = {
    "holds": "good",
    "fails": "bad",
    "unclear": "warn",
    "untested": "muted",
}


def claim_counts(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.status for finding in findings)
    stand_ins = Counter(finding.status for finding in findings if finding.stand_in)
    return ", ".join(
        f"{counts[status]} {status}"
        + (f" ({stand_ins[status]} on a stand-in)" if stand_ins[status] else "")
        for status in _TONES
    )


def claims_section(claims: Mapping[str, Sequence[Claim]], run: Run) -> Section:
    blocks: list[Block] = [
        Paragraph(
            "Each claim is judged by the rule given under it. It holds or fails only where the "
            "evidence is beyond noise: at 5%, by the t-test corrected for overlapping training "
            "sets, or on one test set by McNemar's. Otherwise it is unclear, which says nothing "
            "against it. It is untested if a result that its rule needs is missing."
        )
    ]
    for title, each in claims.items():
        findings = [assess(claim, run) for claim in each]
        sections = [finding_section(finding) for finding in findings]
        blocks.append(Section(title, sections, summary=claim_counts(findings)))
    return Section("Claims", blocks)


def finding_section(finding: Finding) -> Section:
    claim, evidence = finding.claim, finding.evidence
    blocks: list[Block] = [Paragraph(claim.rule, "Rule.")]
    if evidence:
        columns, rows, left = evidence.columns, evidence.rows, evidence.left
        caption = f"Evidence: {claim.statement} ({finding.status})"
        blocks.append(Table(caption, columns, rows, left, finding.command, finding.notes))
    else:
        blocks += map(Paragraph, finding.notes)
        blocks += [Command(finding.command)] if finding.command else []
    source = "On a stand-in, not the paper's data. " if finding.stand_in else ""
    return Section(
        claim.statement,
        blocks,
        folded=True,
        badge=Badge(finding.status, _TONES[finding.status]),
        summary=f"Section {claim.where}. {source}{finding.summary}",
    )
