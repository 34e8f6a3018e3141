"""Turns stored runs into tables, figures and one page. It reads nothing but the store."""
