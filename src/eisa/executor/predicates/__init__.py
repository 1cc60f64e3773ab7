"""Decides predicates from observations: true, false or unknown, each with the figures behind it."""
