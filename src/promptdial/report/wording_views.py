"""The report's chart and notes on the features of the prompts' wording."""

from operator import attrgetter

from promptdial.analysis.feature_selection import WhyLeftOut
from promptdial.analysis.findings import Findings
from promptdial.analysis.wording import WordingAnalysis
from promptdial.report.charts import Row, Strips
from promptdial.report.names import feature_name
from promptdial.report.text_tables import interval


def association_chart(findings: Findings, model: str) -> Strips:
    """How each feature of the wording goes with one model's scores.

    The features run from the most harmful to the most helpful.
    """
    associations = []
    for association in findings.associations.itertuples():
        if association.model == model:
            associations.append(association)
    associations.sort(key=attrgetter("points_per_sd"))
    clear_features = findings.clear_features(model)

    rows = []
    for association in associations:
        points = association.points_per_sd
        row = Row(
            name=feature_name(association.feature),
            value=points,
            text=interval(points, association.low, association.high),
            whisker=(association.low, association.high),
            marked=association.feature in clear_features,
        )
        rows.append(row)
    axis_title = "points gained or lost with more of it (one standard deviation more)"
    return Strips(rows, axis_title)


def features_left_out(wording: WordingAnalysis, text: str = "prompt") -> list[str]:
    """Each feature that was measured but could tell nothing, with the reason."""
    phrases = []
    for feature in wording.left_out:
        name = feature_name(feature.name)
        if feature.why is WhyLeftOut.CONSTANT:
            phrases.append(f"{name} (the same in every {text})")
        elif feature.why is WhyLeftOut.CORRELATED:
            correlate = feature_name(feature.correlated_with)
            reason = f"correlated {feature.correlation:.2f} with {correlate}"
            phrases.append(f"{name} ({reason})")
    return phrases
