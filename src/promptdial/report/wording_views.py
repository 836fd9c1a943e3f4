"""The report's chart and notes on the features of the prompts' wording."""

from promptdial.analysis.feature_selection import WhyLeftOut
from promptdial.analysis.findings import Findings
from promptdial.analysis.wording import Wording
from promptdial.report.charts import Row, Strips
from promptdial.report.text_tables import interval


def association_chart(findings: Findings, model: str) -> Strips:
    """How each feature of the wording goes with one model's scores, from the most harmful to the most helpful."""
    associations = [row for row in findings.associations.itertuples() if row.model == model]
    associations.sort(key=lambda association: association.points_per_sd)
    clear_features = findings.clear_features(model)

    rows = []
    for association in associations:
        row = Row(
            label=association.feature,
            value=association.points_per_sd,
            text=interval(association.points_per_sd, association.low, association.high),
            whisker=(association.low, association.high),
            marked=association.feature in clear_features,
        )
        rows.append(row)
    return Strips(rows, "points of score for one standard deviation more of the feature")


def features_left_out(wording: Wording) -> list[str]:
    """Each feature that was measured but could tell nothing, with the reason."""
    phrases = []
    for feature in wording.left_out:
        if feature.why is WhyLeftOut.CONSTANT:
            phrases.append(f"{feature.name} (the same in every prompt)")
        elif feature.why is WhyLeftOut.CORRELATED:
            reason = f"correlated {feature.correlation:.2f} with {feature.correlated_with}"
            phrases.append(f"{feature.name} ({reason})")
    return phrases
