"""From a sentence to a verified run, and its report."""

from pathlib import Path

import eisa

kitchen = Path(__file__).with_name("scenes") / "kitchen.xml"
result = eisa.do("put the cubes in the top drawer and close it", scene=kitchen, robot="ur5e")
print(result.status, *result.goals, sep="\n  ")
print("report:", result.write_report("kitchen.html"))
