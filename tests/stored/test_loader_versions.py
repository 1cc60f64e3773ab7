"""Runs and datasets that eisa 0.1.0 made from a user's own files, each of which a new run loads otherwise.

`scene.xml` has a keyframe, a concave mesh, masks, a pair, wind, a servo and an arm. `env.yaml` has a mesh with
materials, a URDF part with a visual, and an MJCF part with a keyframe and a concave mesh. 0.1.0 imported the robots:
`arm.xml` has a geared servo, heavy finger rotors and a body fixed to a finger, and `arm.urdf` a joint with equal
limits, soft limits and a mesh.
"""

import json
import shutil
from pathlib import Path

import av
import numpy as np
import pytest
import trimesh

import eisa
from eisa._util.documents.loader_versions import LOADER_VERSION
from eisa.meshes import read_surface

pytestmark = pytest.mark.slow

DATASETS = {"mjcf_dataset": ("scene.xml", "mjcf_arm.yaml", 45), "parts_dataset": ("env.yaml", "urdf_arm.yaml", 56)}
PICK = {"program_id": "pick", "program": {"kind": "invoke", "call": {"kind": "pick", "object": "cube"}}}


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parent / "0.1.0/own_files", tmp_path / "stored")


def files(stored, scene="scene.xml", robot="mjcf_arm.yaml"):
    return {"scene": stored / "files" / scene, "robot": stored / "files" / robot}


def claim_loader_version(dataset, version):
    header = json.loads((dataset / "eisa/dataset.json").read_text())
    header["recipe"]["loader_version"] = version
    (dataset / "eisa/dataset.json").write_text(json.dumps(header))


@pytest.mark.parametrize("name", DATASETS)
def test_a_dataset_is_drawn_and_replays_to_the_bit(stored, name):
    scene, robot, frames = DATASETS[name]
    where = files(stored, scene, robot)
    eisa.render(stored / name, cameras="scene:32x32", workers=1, **where)
    with av.open(str(next((stored / name).glob("videos/*/*/*.mp4")))) as video:
        assert sum(1 for _ in video.decode(video=0)) == frames
    replayed = eisa.replay_dataset(stored / name, workers=1, **where)  # with the header that drawing wrote anew
    assert (replayed.status, replayed.succeeded, replayed.exact) == ("same", 1, 1)


@pytest.mark.parametrize("semantic", [False, True])
def test_a_run_replays_in_the_scene_as_it_was_loaded_then(stored, semantic):
    replayed = eisa.replay(stored / "mjcf_run", semantic=semantic, **files(stored))
    assert "loaded as they were then" in replayed.notes[-1]
    if semantic:
        assert (replayed.status, replayed.compared) == ("same", {"outcomes": 4})
    else:  # a planner that has improved may move otherwise
        assert replayed.compared["commands"] > 0


def test_a_new_run_in_the_same_files_has_todays_rules(stored):
    with pytest.raises(eisa.InputError, match="wind"):
        eisa.run(PICK, **files(stored))
    with pytest.raises(eisa.InputError, match="the model locks 'to_hub'"):
        eisa.run(PICK, **files(stored, "env.yaml", "urdf_arm.yaml"))
    with pytest.raises(eisa.InputError, match="wind"):
        eisa.replay(stored / "mjcf_run", semantic=True, **files(stored) | {"robot": "ur5e"})


def test_a_new_run_records_its_loader_version_and_replays_under_it(stored):
    result = eisa.run(PICK, out=stored / "new", **files(stored, "env.yaml"))
    replayed = eisa.replay(stored / "new")
    assert (result.status, replayed.status, replayed.notes) == ("succeeded", "same", ())


def test_a_mirrored_node_keeps_the_faces_that_a_stored_datasets_digest_covers(tmp_path):
    scene = trimesh.Scene()
    scene.add_geometry(trimesh.creation.box(), transform=np.diag([-1.0, 1, 1, 1]))
    scene.export(tmp_path / "mirrored.glb")
    surfaces = [read_surface(tmp_path / "mirrored.glb", version) for version in (1, LOADER_VERSION)]
    assert [trimesh.Trimesh(surface.vertices, surface.faces).volume for surface in surfaces] == pytest.approx([-1, 1])


def test_a_loader_version_of_a_later_release_is_refused(stored):
    claim_loader_version(stored / "mjcf_dataset", LOADER_VERSION + 1)
    with pytest.raises(eisa.InputError, match=f"knows 1 to {LOADER_VERSION}; upgrade eisa"):
        eisa.replay_dataset(stored / "mjcf_dataset", **files(stored))
