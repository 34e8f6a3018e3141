"""What the analysis found, in words that the terminal, the page, tables and figures all share."""
