"""Sentences as HTML: our code is set as code, and users' text stays text."""

import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptdial.report.contents import with_contents
from promptdial.report.page_text import as_text, naming, with_code


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Run `fix <b>`.", "Run <code>fix &lt;b&gt;</code>."),
        ("O`Neil trails. Run `fix`.", "O`Neil trails. Run <code>fix</code>."),
        ("In “`a`”, run `fix`.", "In “`a`”, run <code>fix</code>."),
        ("'`a`' is `odd`", "&#39;`a`&#39; is <code>odd</code>"),
        ("It's `x`, and it's", "It&#39;s <code>x</code>, and it&#39;s"),
    ],
)
def test_only_our_own_backticks_make_code(sentence, expected):
    assert with_code(sentence) == expected


@pytest.mark.parametrize("name", ["`a`", "`a", "a `", "``", "<i>`a`</i>"])
def test_a_name_keeps_its_backticks(name):
    with naming([name]):
        shown = with_code(f"So {name} trails. Run `fix`.")
    assert shown == f"So {html.escape(name)} trails. Run <code>fix</code>."


@given(st.text("`'<>&a א“”", max_size=12))
def test_nothing_is_lost_and_no_other_tag_is_made(sentence):
    bare = re.sub("</?code>", "`", re.sub("</?bdi>", "", with_code(sentence)))
    assert "<" not in bare
    assert html.unescape(bare) == sentence


def test_a_right_to_left_name_is_kept_apart_from_its_score():
    assert as_text("דוברי עברית 61.0, L1") == "<bdi>דוברי עברית</bdi> 61.0, L1"


def test_the_contents_link_to_each_later_heading():
    page = with_contents(
        '<h2>Before</h2><nav aria-label="Contents"></nav><h2 id="own">A &lt;b&gt;</h2>'
        "<details><summary><h2>Folded</h2></summary></details>"
    )
    links = re.findall('<a href="#(.+?)">(.+?)</a>', page)
    assert [title for _, title in links] == ["A &lt;b&gt;", "Folded"]
    assert all(page.count(f'id="{target}"') == 1 for target, _ in links)
