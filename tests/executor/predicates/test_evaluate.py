"""The table from kinds of predicate to their measurements."""

from eisa.executor.predicates.evaluate import MEASURES
from eisa.isa import predicates


def test_each_simple_predicate_has_a_measurement():
    kinds = {kind for kind in predicates.Condition.__subclasses__() if kind.__module__ == predicates.__name__}
    assert set(MEASURES) == kinds - {predicates.AllOf, predicates.AnyOf, predicates.Not}
