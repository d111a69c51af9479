"""A run's report: one HTML file with no script, which asks nothing of the network.

A report is made of the panels that the page draws, so the two cannot disagree.
"""

from .document import Block, Report, as_html, facts, report_button, run_warnings, scores_table

__all__ = ["Block", "Report", "as_html", "facts", "report_button", "run_warnings", "scores_table"]
