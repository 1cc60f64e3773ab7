"""Evaluates predicates on observations: true, false or unknown, each with the measurements behind it."""
