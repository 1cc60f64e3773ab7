import json
from contextlib import nullcontext

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.spatial.transform import Rotation
from typer.testing import CliRunner

import eisa
from eisa.api.config import RunConfig
from eisa.cli.app import app
from eisa.learning.datasets import LEDGER
from eisa.learning.datasets.reader import Dataset
from eisa.learning.env_factory import EnvFactory
from eisa.learning.rollout import TaskSpec
from eisa.scene import load_scene
from eisa.tasks import bundled_tasks
from tests.api import runs
from tests.learning.datasets.kept import ARCHIVE, RECIPE, contents, five, unpacked

pytestmark = pytest.mark.slow

FIRST = "data/chunk-000/file-000.parquet"
STATES, NOTES = "episode-000000.npz", "episode-000000.json"


@pytest.fixture
def folder(tmp_path_factory):
    return five(tmp_path_factory)


def column(table, key):
    return np.stack(table[key].to_numpy())


def test_a_dataset_is_laid_out_as_lerobot_reads_it(folder):
    info, stats = (json.loads((folder / f"meta/{name}.json").read_text()) for name in ("info", "stats"))
    frames, episodes = pq.read_table(folder / "data"), pq.read_table(folder / "meta/episodes").to_pylist()
    assert (info["codebase_version"], info["fps"], info["robot_type"]) == ("v3.0", 30, "ur5e")
    assert set(frames.column_names) == set(info["features"])
    assert frames["index"].to_pylist() == list(range(info["total_frames"]))
    assert [each["seed"] for each in episodes] == [7, 8, 9, 10, 11]
    for each in episodes:
        own = frames[each["dataset_from_index"] : each["dataset_to_index"]]
        assert set(own["episode_index"].to_pylist()) == {each["episode_index"]}
        assert own["timestamp"].to_numpy() == pytest.approx(np.arange(each["length"]) / 30)
        assert own["next.success"].to_pylist() == [False] * (each["length"] - 1) + [True]
        assert [*dict.fromkeys(own["opcode"].to_pylist())][:2] == ["REACH", "GRASP"]
    assert pq.read_table(folder / "meta/tasks.parquet")["task"].to_pylist() == [each["tasks"][0] for each in episodes]
    actions = column(frames, "action")
    for key, figure in {"mean": actions.mean(0), "std": actions.std(0), "q99": np.percentile(actions, 99, 0)}.items():
        assert stats["action"][key] == pytest.approx(figure, abs=1e-3)


def test_poses_are_those_of_the_scene_with_w_last(folder):
    dataset = Dataset(folder)
    assert dataset.header.names["observation.environment_state"][10:] == ["cube.qx", "cube.qy", "cube.qz", "cube.qw"]
    stored = dataset.columns(0)["observation.environment_state"][0, 7:]
    body = load_scene(bundled_tasks()["pick_place"].scene, 7).spec.body("cube")
    assert stored[:3] == pytest.approx(body.pos, abs=1e-3)
    turn = Rotation.from_quat(body.quat, scalar_first=True)
    assert turn.magnitude() > 0.1 and Rotation.from_quat(stored[3:]).approx_equal(turn, 1e-3)


def test_seeds_vary_the_start_and_the_grasp(folder):
    episodes = [Dataset(folder).columns(index) for index in range(5)]
    assert np.ptp([each["observation.state"][0, :6] for each in episodes], axis=0).min() > 0.01
    grasps = Rotation.from_quat([each["observation.tool_pose"][each["opcode"] == "GRASP"][-1, 3:] for each in episodes])
    tilts_rad = np.arccos(-grasps.as_matrix()[:, 2, 2].clip(-1, 1))
    assert np.ptp(tilts_rad) > 0.1 and tilts_rad.max() < 0.5


def test_each_episode_replays_to_the_bit_and_a_false_one_is_found_out(folder):
    assert eisa.replay_dataset(folder, workers=1).to_dict() == {
        **{"status": "same", "episodes": 5, "succeeded": 5, "exact": 5},
        **{"different": [], "notes": []},
    }
    table = pq.read_table(folder / FIRST)
    actions = column(table, "action")
    actions[table["episode_index"].to_numpy() == 0, -2] = 0.08  # the jaws never close
    edited = pa.FixedSizeListArray.from_arrays(actions.ravel(), actions.shape[1])
    pq.write_table(table.set_column(table.column_names.index("action"), "action", edited), folder / FIRST)
    with unpacked(folder, "episode-000001.json") as notes:
        stored = json.loads(notes.read_text())
        notes.write_text(json.dumps(stored | {"versions": {"mujoco": "3.0"}, "digests": {"model": "sha256:0"}}))
    ran = CliRunner().invoke(app, ["replay", str(folder), "--workers", "1"])
    assert ran.exit_code == 1 and "4 of 5 episodes replay to success" in ran.stdout
    assert "episode 0: place cube on plate: not met" in ran.stdout and "recorded with mujoco 3.0" in ran.stdout
    assert "episode 1: the scene or the robot is not as it was recorded" in ran.stdout


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ({"fps": 25}, "fps 30, not 25"),
        ({"robot": "panda"}, "robot 'ur5e', not 'panda'"),
        ({"seed": 0}, "seed 7, not 0"),
        ({"scene": "find_and_pick"}, "another scene"),
        ({"disturb": "shove"}, "disturb"),
        ({"cameras": "wrist"}, "other cameras than this 'wrist'"),
        ({"fps": 60}, "from 5 to the control rate, 50"),
        ({"episodes": 0}, "episodes"),
        ({"workers": 0}, "workers is 0"),
    ],
)
def test_other_settings_are_refused_and_change_nothing(folder, other, words):
    before = contents(folder)
    with pytest.raises(eisa.InputError, match=words):
        eisa.collect("pick_place", **{"episodes": 6, "out": folder, **RECIPE, **other})
    assert contents(folder) == before


def test_a_folder_that_is_not_ours_or_is_from_the_future_is_refused(folder, tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(eisa.InputError, match="is not empty"):
        eisa.collect("pick_place", episodes=1, out=tmp_path)
    assert [each.name for each in tmp_path.iterdir()] == ["thesis.tex"]
    header = folder / "eisa/dataset.json"
    header.write_text(header.read_text().replace('"format_version": 3', '"format_version": 4'))
    with pytest.raises(eisa.InputError, match="has format 4"):
        eisa.replay_dataset(folder)


def test_a_hopeless_task_gives_up_with_its_cause(tmp_path):
    done = eisa.collect(
        runs.program(), scene=runs.scene(tmp_path, mass=20), episodes=500, out=tmp_path / "d", workers=1
    )
    assert (done.status, done.episodes, done.attempts, done.error.code) == ("refused", 0, 20, "PLANNING.TOO_HEAVY")
    assert [(each.code, each.count) for each in done.causes] == [("PLANNING.TOO_HEAVY", 20)]


def test_failures_are_kept_only_on_request_and_labelled(tmp_path):
    task = runs.program(validators=[{"kind": "object_lifted", "object": "cube", "minimum_lift": 0.5}])
    done = eisa.collect(task, scene=runs.scene(tmp_path), episodes=1, out=tmp_path / "d", keep_failures=True, workers=1)
    assert (done.episodes, done.verified) == (1, 0)
    assert pq.read_table(done.folder / "meta/episodes")["success"].to_pylist() == [False]
    assert not any(pq.read_table(done.folder / "data")["next.success"].to_pylist())
    with pytest.raises(eisa.InputError, match="no opcode 'GRASP'"):
        eisa.cut(done.folder, opcodes="GRASP", out=tmp_path / "grasps")


def test_disturbed_episodes_replay_too(tmp_path):
    eisa.collect("pick_place", episodes=4, out=tmp_path, disturb="any", workers=1)
    kinds = {each["kind"] for index in range(4) for each in Dataset(tmp_path).episode_data(index).notes.disturbances}
    replayed = eisa.replay_dataset(tmp_path, workers=1)
    assert len(kinds) > 1 and (replayed.status, replayed.succeeded, replayed.exact) == ("same", 4, 4)


def test_videos_are_drawn_later_resumed_and_cut_with_their_skill(tmp_path):
    folder, cameras = tmp_path / "whole", tmp_path / "cameras.yaml"
    cameras.write_text("cameras: [{name: top, pixels: [96, 64], position_m: [0.5, 0, 0.9], look_at_m: [0.5, 0, 0]}]")
    eisa.collect("pick_place", robot="ur5e", episodes=2, fps=5, out=folder, workers=1)
    assert eisa.render(folder, cameras=[cameras, "wrist:64x48"], workers=1).videos == 4
    whole, video = contents(folder), folder / "videos/observation.images.wrist/chunk-000/file-000.mp4"
    video.unlink()
    assert eisa.collect("pick_place", robot="ur5e", episodes=2, fps=5, out=folder, workers=1).rendered.videos == 2
    assert contents(folder) == whole
    with pytest.raises(eisa.InputError, match="already has another camera 'wrist'"):
        eisa.render(folder, cameras="wrist:96x64")

    opcodes = Dataset(folder).columns(1)["opcode"]
    pictures = np.array(list(Dataset(folder).pictures(1, "observation.images.wrist")), float)
    red = (pictures[..., 0] > 2 * pictures[..., 1]).mean(axis=(1, 2))
    assert pictures.shape == (len(opcodes), 48, 64, 3) and red[opcodes == "CARRY"].min() > 0.01 > red.min()

    skill = eisa.cut(folder, opcodes="carry", out=tmp_path / "carries")
    frames = pq.read_table(folder / "data")
    carried = column(frames, "action")[np.array(frames["opcode"]) == "CARRY"]
    assert skill.episodes == 4 and np.array_equal(column(pq.read_table(skill.folder / "data"), "action"), carried)
    part = np.array(list(Dataset(skill.folder).pictures(2, "observation.images.wrist")))
    assert np.abs(pictures - part[0]).mean(axis=(1, 2, 3)).argmin() == list(opcodes).index("CARRY")
    assert eisa.cut(folder, opcodes="CARRY", out=skill.folder) == skill
    with pytest.raises(eisa.InputError, match="no opcode 'GRAPS'; did you mean 'GRASP'"):
        eisa.cut(folder, opcodes="GRAPS", out=tmp_path / "none")


@pytest.mark.parametrize("task", bundled_tasks())
def test_each_tasks_goals_are_stored_whole(task):
    challenge = EnvFactory.load(task, RunConfig())
    terms = challenge.spec
    assert TaskSpec.model_validate_json(terms.model_dump_json(exclude_none=True)).digest() == terms.digest()


def without_line(file, number):
    file.write_text("".join(line for at, line in enumerate(file.read_text().splitlines(True)) if at != number))


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (lambda folder: (folder / LEDGER).unlink(), "attempts.jsonl: is missing"),
        (lambda folder: (folder / LEDGER).write_text(""), "has lost lines"),
        (lambda folder: without_line(folder / LEDGER, 1), "attempts.jsonl:2: is not the next seed's line"),
        (lambda folder: without_line(folder / LEDGER, 4), "has lost lines"),
        (lambda folder: (folder / ARCHIVE).unlink(), "file-000.zip: is missing"),
        (lambda folder: (folder / "eisa/packs.json").unlink(), "packs.json: is missing"),
        (lambda folder: (folder / "eisa/packs.json").write_text('{"episodes": [5, 2]}'), "packs.json: is missing or"),
        (lambda folder: (folder / "eisa/packs.json").write_text('{"episodes": [2, 5]}'), "file-001.parquet: is miss"),
        (lambda folder: pq.write_table(pq.read_table(folder / FIRST).drop("action"), folder / FIRST), "of 'action'"),
    ],
)
def test_a_damaged_dataset_is_refused_and_left_as_it_is(folder, harm, words):
    harm(folder)
    before = contents(folder)
    with pytest.raises(eisa.InputError, match=words):
        eisa.collect("pick_place", episodes=6, out=folder, **RECIPE)
    assert contents(folder) == before


def with_states(file, **changes):
    with np.load(file) as archive:
        states = dict(archive) | changes
    np.savez(file, **{key: value for key, value in states.items() if value is not None})


def with_a_flipped_bit(file):
    content = bytearray(file.read_bytes())
    content[200] ^= 0xFF
    file.write_bytes(content)


@pytest.mark.parametrize(
    ("name", "harm"),
    [
        (STATES, lambda file: np.savez(file, x=np.zeros(3))),
        (STATES, lambda file: with_states(file, mocap=None)),
        (STATES, lambda file: with_states(file, qpos=np.zeros((2, 3)))),
        (STATES, lambda file: with_states(file, start_qpos=np.array(["a"]))),
        (STATES, lambda file: np.save(file.open("wb"), np.zeros(3))),
        (STATES, with_a_flipped_bit),
        (NOTES, lambda file: file.write_text(file.read_text().replace('"model":', '"other":'))),
        (NOTES, lambda file: file.write_text(file.read_text().replace('"first":0', '"first":9999'))),
        (
            FIRST,
            lambda file: pq.write_table(
                (rows := pq.read_table(file)).drop("action").append_column("action", rows["index"]), file
            ),
        ),
        (FIRST, with_a_flipped_bit),
        (FIRST, lambda file: pq.write_table(pq.read_table(file)[1:], file)),
        (ARCHIVE, with_a_flipped_bit),
        (ARCHIVE, lambda file: file.write_bytes(file.read_bytes()[:-100])),
    ],
)
def test_a_damaged_episode_is_bad_input_to_each_command(folder, name, harm):
    is_member = name in (STATES, NOTES)
    with unpacked(folder, name) if is_member else nullcontext(folder / name) as file:
        harm(file)
    for command in (["replay"], ["cut", "--opcode=GRASP", f"--out={folder.with_name('cut')}"]):
        ran = CliRunner().invoke(app, [*command, str(folder)])
        assert ran.exit_code == 2 and f"{ARCHIVE if is_member else name}: is missing or damaged" in ran.stderr


def test_an_edited_scene_is_refused_and_a_reformatted_one_is_not(tmp_path):
    text, scene = bundled_tasks()["pick_place"].scene.read_text(), tmp_path / "env.yaml"
    options = {"scene": scene, "episodes": 1, "out": tmp_path / "d", "workers": 1}
    scene.write_text(text)
    eisa.collect("pick_place", **options)
    scene.write_text("# mine\n" + text, newline="\r\n")
    assert eisa.collect("pick_place", **options).added == 0
    scene.write_text(text.replace("clearance: 0.035", "clearance: 0.034"))
    with pytest.raises(eisa.InputError, match="another scene"):
        eisa.collect("pick_place", **options)
