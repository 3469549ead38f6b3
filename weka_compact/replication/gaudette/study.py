"""The thesis's part of the report."""

from weka_compact.replication.gaudette import experiment_claims, measure_claims, parameter_claims
from weka_compact.replication.gaudette.assumptions import assumed_settings, sensitivity
from weka_compact.replication.gaudette.curve_figures import curve_figures
from weka_compact.replication.gaudette.flaws import thesis_flaws
from weka_compact.replication.gaudette.parameter_figures import parameter_figures
from weka_compact.replication.gaudette.repeated_words import word_ratios
from weka_compact.replication.paper import Paper
from weka_compact.replication.published import THESIS

PAPER = Paper(
    THESIS,
    "Gaudette (2009)",
    {
        "4.1": "Correlations between ordinal measures",
        "5.1": "Ten learners on Rhodes's reviews",
        "6.1": "Amazon reviews",
        "6.2": "Learning curve: books, ordinal",
        "6.3": "Learning curve: books, binary",
        "6.4": "Learning curve: music, ordinal",
        "6.5": "Learning curve: music, binary",
        "6.6": "Learning curve: DVDs, ordinal",
        "6.7": "Learning curve: DVDs, binary",
        "6.8": "Rated film reviews",
        "6.9": "Binary film reviews",
        "6.10": "Film review snippets",
        "6.11": "Twitter",
        "6.12": "Product reviews",
        "6.13": "Subjective sentences",
        "6.14": "Congressional debates",
        "6.15": "French sentences",
        "6.16": "Feature selection: electronics",
        "6.17": "Feature selection: subjective sentences",
        "6.18": "Feature selection: snippets",
    },
    (*measure_claims.CLAIMS, *parameter_claims.CLAIMS, *experiment_claims.CLAIMS),
    (parameter_figures, curve_figures, word_ratios, sensitivity, assumed_settings, thesis_flaws),
)
