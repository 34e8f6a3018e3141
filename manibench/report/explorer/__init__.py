"""The explorer: one offline page on which to inspect embeddings point by point."""

from manibench.report.explorer.page import explorer_digest, explorer_page
from manibench.report.explorer.views import Pane, View

__all__ = ["Pane", "View", "explorer_digest", "explorer_page"]
