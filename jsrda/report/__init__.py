"""Predictions and labels in; scores, tables and figures out."""

from jsrda.records import NO_MOTION, Outcome, Prediction, Quoted, Study, Sweep
from jsrda.report.event_metrics import event_scores
from jsrda.report.files import check_predictions, check_report, write_predictions, write_report
from jsrda.report.scores import Score, mean_score, score
from jsrda.report.spreadsheet import csv_line, csv_text
from jsrda.report.text import format_text

__all__ = [
    "NO_MOTION",
    "Outcome",
    "Prediction",
    "Quoted",
    "Score",
    "Study",
    "Sweep",
    "check_predictions",
    "check_report",
    "csv_line",
    "csv_text",
    "event_scores",
    "format_text",
    "mean_score",
    "score",
    "write_predictions",
    "write_report",
]
