"""Findings in plain words."""

from promptdial.analysis.judge_agreement import JudgeAgreement
from promptdial.analysis.verdicts import Verdict


def verdict_text(verdict: Verdict) -> str:
    """The headline and its details. It names no group that is too small to show."""
    return verdict.text


def agreement_sentence(agreement: JudgeAgreement) -> str:
    return agreement.sentence
