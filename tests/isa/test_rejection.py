from eisa.isa.errors import Code, Failure
from eisa.isa.rejection import Rejection


def test_a_rejection_reads_the_details_that_it_knows_and_passes_over_the_rest():
    details = {"node_id": "call1.carry", "pair": ["cube", "wall"], "regrasp": True, "shortfall_m": "far", "tries": 3}
    rejection = Rejection.of(Failure(Code.OUT_OF_REACH, "too far", **details).error)
    assert rejection == Rejection(node_id="call1.carry", pair=("cube", "wall"), regrasp=True)
