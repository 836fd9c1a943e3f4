"""The paper's tables and figures, compiled by pdfLaTeX."""

import re
import subprocess

import numpy as np
from simulated.studies import paper_study

import promptdial
from promptdial.report import latex
from promptdial.report.text_tables import TextTable

AWKWARD_NAME = "[50%] \\input{x} & zoë_#1"
PREAMBLE = (
    r"\documentclass[11pt,twocolumn]{article}"
    r"\usepackage[a4paper,margin=2.5cm]{geometry}"
    r"\usepackage{pgfplots}"
)


def compile_paper(pdflatex, folder, files):
    """Compiles a document that has each of the files on a page."""
    body = "".join(rf"\input{{tables/{path.name}}}\clearpage" for path in files)
    document = rf"{PREAMBLE}\begin{{document}}{body}\end{{document}}"
    (folder / "paper.tex").write_text(document)
    command = [pdflatex, "-interaction=nonstopmode", "paper"]
    return subprocess.run(command, cwd=folder, capture_output=True)


def test_every_table_and_figure_compiles_and_fits_a_page(tmp_path, pdflatex):
    scores, people = paper_study(np.random.default_rng(0), gap=0.5)
    people = people.rename(columns={people.columns[0]: AWKWARD_NAME})
    results = promptdial.analyze(scores, people.rename_axis("id"), shuffles=99)
    results.save(tmp_path)
    files = sorted(tmp_path.glob("tables/*.tex"))

    compiled = compile_paper(pdflatex, tmp_path, files)
    log = compiled.stdout.decode(errors="replace")

    assert len(files) == 12
    assert compiled.returncode == 0, log
    assert not re.findall(r"Overfull.*|Float too large.*", log)
    assert r"\caption{People by group." in (tmp_path / "tables/table_1.tex").read_text()


def test_a_long_table_continues_in_a_second_float():
    rows = [[f"row {number}", "1.0\nsmall print"] for number in range(23)]
    table = TextTable("Scores", ["name", "score"], rows)

    _, first, second = latex.table(table).split(r"\begin{table*}")

    assert "row 21" in first
    assert "row 22" in second
    assert "Scores (continued)" in second
