"""Runs a bundled task, and prints the figures behind its verdict."""

import eisa

result = eisa.run("pick_place", robot="ur5e", seed=4)
print(result.status, *result.segments[-1].calls[-1].effect_check.evidence[0].measurements, sep="\n  ")
