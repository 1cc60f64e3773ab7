"""A black-box conformance suite (A.13) for any executor. It speaks raw JSON, and knows only the instruction set."""

from eisa.conformance.http_target import HttpTarget
from eisa.conformance.local_target import LocalTarget
from eisa.conformance.report import Outcome, Report
from eisa.conformance.runner import run_suite
from eisa.conformance.target import Target

__all__ = ["HttpTarget", "LocalTarget", "Outcome", "Report", "Target", "run_suite"]
