"""The paper's tables and figures, compiled by pdfLaTeX."""

import re
import subprocess

import numpy as np
from calibration import paper_study

import promptdial


def test_every_table_and_figure_compiles_and_fits_a_page(tmp_path, pdflatex):
    scores, people = paper_study(np.random.default_rng(0), gap=0.5)
    people = people.rename(columns={people.columns[0]: "[50%] \\input{x} & zoë_#1"})
    promptdial.analyze(scores, people.rename_axis("id"), shuffles=99).save(tmp_path)
    files = sorted(tmp_path.glob("tables/*.tex"))
    inputs = "".join(rf"\input{{tables/{path.name}}}\clearpage" for path in files)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[11pt,twocolumn]{article}\usepackage[a4paper,margin=2.5cm]{geometry}\usepackage{pgfplots}"
        rf"\begin{{document}}{inputs}\end{{document}}"
    )
    done = subprocess.run([pdflatex, "-interaction=nonstopmode", "paper"], cwd=tmp_path, capture_output=True)
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0 and len(files) == 12, log
    assert not re.findall(r"Overfull.*|Float too large.*", log)
    assert r"\caption{People by group." in (tmp_path / "tables/table_1.tex").read_text()
