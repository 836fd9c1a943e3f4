"""The charts, tables and advice in the report on a log.

Its size does not grow with the people or the topics, and long tables are cut short.
"""

from promptdial.analysis import limitations
from promptdial.analysis.facing import AnyGap
from promptdial.analysis.findings import Findings
from promptdial.analysis.log_adjusting import AdjustedGap, TopicGap
from promptdial.analysis.log_review import LogFindings, key_of
from promptdial.analysis.overall import Gap
from promptdial.analysis.verdicts import Verdict
from promptdial.core.errors import counted, shorten
from promptdial.core.limits import COMFORTABLE_GROUP, SMALLEST_GROUP
from promptdial.core.message_log import MessageLog
from promptdial.report import gap_views, judge_views
from promptdial.report.charts import Row, Strips
from promptdial.report.figures import shown_gap
from promptdial.report.log_advice import log_advice
from promptdial.report.log_sentences import held_equal, lead_on_equal_topics
from promptdial.report.run_record import RunRecord
from promptdial.report.text_tables import TextTable, interval, number, p_value, percent
from promptdial.report.trust import limitation_sentence
from promptdial.report.verdict_details import inseparable_sentence

_FIRST_SCREEN_PAIRS = 4
_MOST_PAIRS = 12
_MOST_TOPICS = 10


class LogViews:
    """What the page, the terminal and the summary show of one log's findings."""

    def __init__(self, findings: Findings) -> None:
        assert findings.log is not None and findings.cube.log is not None
        self._findings = findings
        self._found: LogFindings = findings.log
        self._log: MessageLog = findings.cube.log
        self.held = held_equal(self._log.columns.adjust)
        self.judged = self._log.judged
        self.rated = "marked" if self.judged else "rated"

    @property
    def advice(self) -> str:
        return log_advice(self._findings)

    # The gaps

    def leading_gaps(self, most: int = _FIRST_SCREEN_PAIRS) -> list[Gap]:
        """The pair that each verdict speaks of, and then the most serious others."""
        verdicts = filter(
            None, [self._findings.pressing_verdict, *self._findings.ranked]
        )
        spoken_of = filter(None, map(self._spoken_of, verdicts))
        others = sorted(self._findings.gaps, key=self._seriousness, reverse=True)
        by_key = {key_of(gap): gap for gap in [*spoken_of, *others]}
        return list(by_key.values())[:most]

    def _spoken_of(self, verdict: Verdict) -> Gap | None:
        lead = lead_on_equal_topics(verdict, verdict.log) if verdict.log else None
        return lead.plain if isinstance(lead, AdjustedGap) else verdict.gap

    def _seriousness(self, gap: Gap) -> tuple[bool, bool, float]:
        adjusted = self._found.adjusted.get(key_of(gap))
        if adjusted and adjusted.significant:
            return True, True, adjusted.size
        return False, gap.significant, gap.size

    def _turned_like(self, gap: Gap) -> AnyGap:
        """Both of a pair's gaps are shown from the side of the one that is real."""
        adjusted = self._found.adjusted.get(key_of(gap))
        if adjusted and adjusted.significant and not gap.significant:
            return adjusted
        return gap

    def _pair(self, gap: Gap) -> str:
        facing = shown_gap(gap, self._turned_like(gap))
        return f"{facing.worse} below {facing.better}"

    def _context(self, gap: AnyGap) -> str:
        model = gap.plain.model if isinstance(gap, AdjustedGap) else gap.model
        return gap_views.gap_context(self._findings, model, gap.attribute)

    def gap_chart(self) -> Strips:
        """The leading pairs' gaps, plain and adjusted, over the margin."""
        rows = self._on_the_leading_topic()
        for gap in self.leading_gaps():
            like = self._turned_like(gap)
            rows.append(self._strip("as asked", gap, like, gap.significant))
            adjusted = self._found.adjusted.get(key_of(gap))
            if adjusted and not adjusted.inseparable:
                name = f"{self.held} held equal"
                rows.append(self._strip(name, adjusted, like, adjusted.significant))
        return Strips(rows, "points by which the first group trails the second")

    def _on_the_leading_topic(self) -> list[Row]:
        """The headline's gap, if that is on a single topic."""
        verdict = self._findings.pressing_verdict
        if verdict is None or verdict.log is None:
            return []
        gap = lead_on_equal_topics(verdict, verdict.log)
        if not isinstance(gap, TopicGap):
            return []
        return [self._strip(f"on “{shorten(gap.topic)}”", gap, gap, is_real=True)]

    def _strip(self, name: str, shown: AnyGap, like: AnyGap, is_real: bool) -> Row:
        facing = shown_gap(shown, like)
        margin = self._findings.options.margin
        return Row(
            name=f"{name}: {facing.worse_mean:.1f} against {facing.better_mean:.1f}",
            value=facing.size,
            text=interval(facing.size, facing.low, facing.high),
            context=f"{self._context(shown)}: {facing.worse} below {facing.better}",
            whisker=(facing.low, facing.high),
            band=(-margin, margin),
            marked=is_real,
        )

    def gap_table(self, most: int = _MOST_PAIRS, in_full: bool = True) -> TextTable:
        """The leading pairs' gaps. `in_full` adds small print and other attributes."""
        gaps = self.leading_gaps(most)
        with_others = in_full and len(self._findings.cube.groups.attributes) > 1
        columns = ["groups", "gap as asked"]
        if self.held:
            columns.append(f"{self.held} held equal")
        if with_others:
            columns.append("other attributes held equal")

        rows = []
        for gap in gaps:
            cells = [
                (self._pair(gap), self._context(gap)),
                (self._interval(gap, gap), f"p {p_value(gap.p_adjusted)}"),
            ]
            if self.held:
                cells.append(self._adjusted_cell(gap))
            if with_others:
                cells.append(self._controlled_cell(gap))
            if in_full:
                rows.append(["\n".join(filter(None, cell)) for cell in cells])
            else:
                name = f"{self._context(gap)}: {self._pair(gap)}"
                rows.append([name] + [figure for figure, _ in cells[1:]])

        title = "Every gap, in points"
        note = "Each p is corrected for all comparisons."
        total = len(self._findings.gaps)
        if len(gaps) < total:
            title = f"{len(gaps)} of the {total:,} gaps, in points"
            note += " The verdicts' own gaps lead. tables/gaps.csv has them all."
        return TextTable(title, columns, rows, note)

    def _interval(self, shown: AnyGap, gap: Gap) -> str:
        facing = shown_gap(shown, self._turned_like(gap))
        return interval(facing.size, facing.low, facing.high)

    def _adjusted_cell(self, gap: Gap) -> tuple[str, str]:
        adjusted = self._found.adjusted[key_of(gap)]
        covers = {gap.a: adjusted.covers_a, gap.b: adjusted.covers_b}
        facing = shown_gap(gap, self._turned_like(gap))
        covered = f"covers {covers[facing.worse]:.0%} and {covers[facing.better]:.0%}"
        if adjusted.inseparable:
            return "cannot be separated", covered
        small_print = f"p {p_value(adjusted.p)}; {covered}"
        return self._interval(adjusted, gap), small_print

    def _controlled_cell(self, gap: Gap) -> tuple[str, str]:
        if gap.inseparable_from:
            return "cannot be separated", f"from {' or '.join(gap.inseparable_from)}"
        sign = 1 if self._turned_like(gap).gap > 0 else -1
        ends = sorted([sign * gap.low_controlled, sign * gap.high_controlled])
        return interval(sign * gap.gap_controlled, *ends), ""

    # Topics

    def topic_table(self) -> TextTable:
        """What the leading pair of groups asks most, and how each fares there."""
        for gap in self.leading_gaps(1):
            rows = []
            for use in self._found.commonest_topics(gap, _MOST_TOPICS):
                of_a = f"{number(use.mean_a)}\n{percent(use.share_a)}"
                of_b = f"{number(use.mean_b)}\n{percent(use.share_b)}"
                rows.append([shorten(use.topic), of_a, of_b])
            return TextTable(
                title=f"Scores on what {gap.a} and {gap.b} ask most",
                columns=[self.held, gap.a, gap.b],
                rows=rows,
                note=(
                    f"By {self._context(gap)}. Under each score is the share of the "
                    f"group's {self.rated} messages. Nothing asked by under "
                    f"{COMFORTABLE_GROUP} people is named, and no score from under "
                    f"{SMALLEST_GROUP} is shown."
                ),
            )
        return TextTable("", [], [])

    def topic_gap_table(self) -> TextTable:
        """The widest confirmed gaps on single topics."""
        rows = []
        for gap in self._found.topic_gaps[:_MOST_TOPICS]:
            facing = shown_gap(gap)
            context = gap_views.gap_context(self._findings, gap.model, gap.attribute)
            size = interval(facing.size, facing.low, facing.high)
            scores = f"{facing.worse_mean:.1f} against {facing.better_mean:.1f}"
            pair = f"{facing.worse} below {facing.better}\n{context}"
            rows.append([shorten(gap.topic), pair, f"{size}\n{scores}"])
        return TextTable(
            title="Where a gap is past your margin",
            columns=[self.held, "groups", "gap"],
            rows=rows,
            note="Each stands after correcting for all that were tested.",
            names=2,
        )

    # People and their ratings

    def group_table(self, model: str) -> TextTable:
        """Each group's score, size and share rated, with one model."""
        by_group = self._found.by_group
        rows = []
        for group in by_group[by_group["model"] == model].itertuples():
            row = [
                f"{group.group}\n{group.attribute}",
                number(group.score),
                percent(group.share_rated),
                f"{group.people:,}\n{group.people_rated:,} with a score",
                f"{group.messages:,}\n{group.messages_rated:,} {self.rated}",
            ]
            rows.append(row)
        return TextTable(
            title=f"Score and share {self.rated} by group",
            columns=["group", "score", f"share {self.rated}", "people", "messages"],
            rows=rows,
            note=(
                "Each person counts once, however much they wrote. The share counts "
                f"people with no {self.rated} message too. Groups of under "
                f"{SMALLEST_GROUP} people are hidden."
            ),
        )

    def rating_notes(self) -> list[str]:
        """How often the groups rate, and what ratings cannot show."""
        return self._share_lines() + ([] if self.judged else [_WHO_RATES])

    def _share_lines(self) -> list[str]:
        """For each attribute, the groups with the lowest and highest shares rated."""
        if self._log.rows["points"].notna().all():
            return [] if self.judged else [_ALL_RATED]
        lines = []
        for attribute, groups in self._found.by_group.groupby("attribute", sort=False):
            ends = groups.sort_values("share_rated", kind="stable").iloc[[0, -1]]
            shares = []
            for group in ends.itertuples():
                name = group.group
                if len(self._findings.cube.models) > 1:
                    name += f" with {group.model}"
                shares.append(f"{percent(group.share_rated)} for {name}")
            extent = " to ".join(dict.fromkeys(shares))
            lines.append(f"Share of messages {self.rated}, by {attribute}: {extent}.")
        return lines

    def trust_points(self, record: RunRecord) -> list[str]:
        """The list under "Whether to trust it"."""
        points = [self._size(), *self.rating_notes(), *self.topic_notes()]
        findings = self._findings
        points += map(limitation_sentence, limitations.find_limitations(findings))
        inseparable = limitations.inseparable_attributes(findings.verdicts)
        points += map(inseparable_sentence, inseparable)
        points += judge_views.trust_points(findings.cube.rows, record)
        return points + record.warnings

    def topic_notes(self) -> list[str]:
        """How messages were sorted into topics, where that took a choice."""
        topics = self._found.topics
        if topics is None:
            return []
        notes = []
        for column, bands in topics.bands.items():
            notes.append(
                f"The numbers in {column} are held equal in {counted(bands, 'band')}."
            )
        if topics.blank:
            messages = counted(topics.blank, f"{self.rated} message")
            columns = " or ".join(self._log.columns.adjust)
            notes.append(f"Only the plain gap counts the {messages} with no {columns}.")
        return notes

    def _size(self) -> str:
        rows = self._log.rows
        messages = counted(len(rows), "message")
        people = counted(len(self._findings.cube.people), "person")
        size = f"{messages} from {people}; {rows['points'].count():,} {self.rated}."
        if self._log.drawn_from:
            in_all = len(self._log.drawn_from.rows)
            size += f" They are a seeded sample of the log's {in_all:,}."
        if self._log.scale:
            size += f" The scale ({self._log.scale}) is shown as 0 to 100 points."
        return size


_ALL_RATED = "Every message in this log is rated, so it cannot show who does not rate."
_WHO_RATES = (
    "A gap in ratings may come from who chooses to rate, "
    "or from how groups use the scale, and not from the answers."
)
