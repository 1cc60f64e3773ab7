"""One offline HTML page for a run: the 3D replay, the timeline and the evidence."""

from eisa.report.film import Film
from eisa.report.page import render_report

__all__ = ["Film", "render_report"]
