"""One offline HTML page for a run: the 3D replay, the timeline and the evidence."""

from eisa.report.page import render_report
from eisa.report.state_log import StateLog

__all__ = ["StateLog", "render_report"]
