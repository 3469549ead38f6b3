"""Aue and Gamon's part of the report."""

from weka_compact.replication.published import ADAPTATION_PAPER
from weka_compact.replication.reporting.claims import Claim, Evidence, Lookup, Untested
from weka_compact.replication.reporting.paper import Paper
from weka_compact.replication.reporting.run import Run
from weka_compact.report.document import Paragraph, Section


def _not_judged(lookup: Lookup) -> Evidence:
    raise Untested("The report has no rule for this claim.")


def adaptation_flaws(run: Run) -> Section:
    return Section(
        "Flaws in Aue and Gamon",
        [
            Paragraph(
                "Each value of Table 1 is the best of 24 settings, picked by its test accuracy.",
                "Settings were chosen on the test folds.",
            ),
            Paragraph(
                "With 100 labels on kb, the paper's own tables give EM 68.10% and the ensemble "
                "71.65%, although its text calls EM the best throughout.",
                "EM is not always best.",
            ),
            Paragraph(
                "Training on all other domains gives pss 74.88% in Table 3 and 74.99% in Table 4.",
                "One result has two values.",
            ),
        ],
    )


PAPER = Paper(
    ADAPTATION_PAPER,
    "Aue and Gamon (2005)",
    {
        "1": "Within and across domains",
        "3": "Training on all other domains",
        "4": "Features limited to the target's",
        "5": "Ensembles",
        "6": "Naive Bayes with EM",
    },
    (
        Claim(
            "4",
            "Accuracy falls across domains, and mixed n-grams are best within one",
            "None.",
            _not_judged,
        ),
        Claim(
            "5, 6",
            "Limiting features has mixed results; with 100 or 200 target labels EM is best, then "
            "the ensemble",
            "None.",
            _not_judged,
        ),
    ),
    (adaptation_flaws,),
)
