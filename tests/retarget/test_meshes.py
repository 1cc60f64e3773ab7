from benchmarks.mesh_objects import episode


def test_a_mesh_mug_is_filled_and_then_carried():
    assert episode("panda", seed=0, index=0) == ("mug", "succeeded", "")
