"""Verdicts in words."""

import math
from dataclasses import replace

import pandas as pd
import pytest

from promptdial.analysis import blockers, caveats
from promptdial.analysis.judge_agreement import JudgeAgreement
from promptdial.analysis.overall import Gap
from promptdial.analysis.quality import Uninformative
from promptdial.analysis.ruling import VerdictKind
from promptdial.analysis.verdicts import Verdict
from promptdial.report.judge_views import agreement_sentence
from promptdial.report.sentences import (
    verdict_headline,
    verdict_reason,
    verdict_text,
)
from promptdial.report.verdict_box import NOTHING_SCORED
from promptdial.stats.agreement import Estimate

GAP = Gap(
    model="m",
    attribute="team",
    a="a",
    b="b",
    n_a=20,
    n_b=20,
    mean_a=61,
    mean_b=64,
    gap=-3,
    low=-5.5,
    high=-0.5,
    p_adjusted=0.02,
)
INCONCLUSIVE = Verdict(
    model="m",
    attribute="team",
    verdict=VerdictKind.INCONCLUSIVE,
    gap=GAP,
    tasks=("routing",),
    margin=5,
)


def test_the_order_is_gap_size_blockers_scope():
    verdict = replace(
        INCONCLUSIVE,
        verdict=VerdictKind.GAP,
        blockers=(blockers.JudgeFailed(),),
        caveats=(
            caveats.LargerGapPossible(ruled_out=5.1, margin=5),
            caveats.SecondaryAttribute(),
        ),
    )

    assert verdict_text(verdict) == (
        "People whose team is “a” get worse results than the “b” group on routing: "
        "61.0 against 64.0, a gap of 3.0 points. "
        "The gap is real, and could be over your margin of 5. "
        "The true gap is probably 0.5 to 5.5 points. "
        "A gap of up to 5.1 points is not ruled out; your margin is 5. "
        "The judge failed on over 5% of a group's answers. "
        "This is a secondary attribute."
    )


def test_the_first_blocker_is_why_it_cannot_tell():
    reasons = frozenset([Uninformative.AT_CHANCE, Uninformative.FAILS_FOR_EVERYONE])
    verdict = replace(
        INCONCLUSIVE,
        blockers=(blockers.ModelUseless(reasons), blockers.JudgeFailed()),
    )

    assert verdict_text(verdict) == (
        "Cannot tell yet: the model does too badly "
        "for equal scores to show equal service. "
        "The widest gap by team on routing is 3.0 points: "
        "61.0 for “a” against 64.0 for “b”. "
        "The model fails for nearly everyone "
        "or is not clearly better than chance, "
        "so equal scores would not show equal service. "
        "The judge failed on over 5% of a group's answers."
    )


@pytest.mark.parametrize(
    ("more_people", "words"),
    [
        (1, "1 more person"),
        (19, "19 more people"),
        (21, "30 more people"),
        (1001, "1,010 more people"),
    ],
)
def test_a_large_number_of_people_needed_is_rounded_up(more_people, words):
    verdict = replace(INCONCLUSIVE, more_people=more_people)

    assert f"about {words} a group would settle it." in verdict_headline(verdict)


def test_only_the_reason_names_a_group_that_is_too_small():
    verdict = replace(INCONCLUSIVE, blockers=(blockers.GroupsTooSmall(("lonely",)),))

    assert "lonely" not in verdict_text(verdict)
    assert verdict_reason(verdict).endswith(" Too small: lonely.")


def test_with_nothing_scored_the_verdict_and_the_page_say_the_same():
    assert verdict_text(Verdict.nothing_scored("m", "team")) == NOTHING_SCORED


def test_an_undefined_kappa_does_not_meet_the_bar():
    agreement = JudgeAgreement(
        answers=40,
        r=Estimate(0.9, 0.82, 0.95),
        kappa=Estimate(math.nan, math.nan, math.nan),
        by_group=pd.DataFrame(),
    )

    assert agreement_sentence(agreement) == (
        "On 40 answers marked blind, r = 0.90 (0.82 to 0.95) and kappa is undefined. "
        "That does not meet the paper's bar of 0.8."
    )
