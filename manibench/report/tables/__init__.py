"""The analysis as tables, and tables as Markdown, CSV and LaTeX."""
