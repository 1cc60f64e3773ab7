"""The specification's reference deployment, as a folder of files that a test may edit."""

from pathlib import Path

from eisa.robots import bundled_robots

TASK, ENV, PROGRAM = "task/task.ur5e.yaml", "task/env.yaml", "task/task_program/program.yaml"
INTEGRATION, POLICY, ROBOT = "task/task_program/integration.yaml", "components/policy.yaml", "components/ur5e.yaml"
FILES = {
    TASK: """\
id: TaskProgramRepeatedPickPlace-v1
environment:
  component: env.yaml
task_program:
  program: task_program/program.yaml
  integration: task_program/integration.yaml
  execution_policy: ../components/policy.yaml
embodiment:
  component: ../components/ur5e.yaml
  overrides: {init_rot: [0, 0, 180]}
""",
    ENV: """\
environment_id: repeated_pick_place
max_episode_steps: 1200
simulation:
  rigid_object:
    - {uid: cube, shape: {shape_type: Cube, size: [0.05, 0.05, 0.05]}, init_pos: [-0.42, -0.08, 0.025]}
env: {sim_steps_per_control: 4, events: {}, dataset: {}}
""",
    PROGRAM: """\
program_id: repeated_cube_pick_place
targets:
  drop_pose:
    kind: cyclic_pose
    values:
      - {position: [-0.40, 0.48, 0.10], quaternion_wxyz: [1.0, 0.0, 0.0, 0.0]}
      - {position: [-0.42, -0.08, 0.10], quaternion_wxyz: [1.0, 0.0, 0.0, 0.0]}
program:
  kind: repeat
  count: 3
  body:
    kind: segment
    name: move_cube
    steps:
      kind: sequence
      items:
        - {kind: invoke, call: {kind: pick, object: cube}}
        - {kind: invoke, call: {kind: place, object: cube, at: {kind: target_ref, target: drop_pose}}}
""",
    INTEGRATION: """\
integration_id: repeated_pick_place_v1
program_id: repeated_cube_pick_place
requires: {scene_contract: repeated_pick_place_scene_v1, embodiment_contract: single_arm_parallel_gripper}
scene_binding:
  contract_id: repeated_pick_place_scene_v1
  registry_id: task_program_repeated_pick_place
  rigid_objects:
    - entity_id: cube
      simulation_uid: cube
      dynamics: dynamic
      semantic_type: cube
      affordances:
        - {entity_id: cube_grasp, kind: antipodal_grasp}
profile:
  defaults: {pick_up: {primary: primary_manipulator}, place: {primary: primary_manipulator}}
  action_options: {pick: {kind: pick_up}, place: {kind: place}}
  effect_monitors: {}
""",
    POLICY: """\
policy_id: trajectory_open_loop
preset_id: trajectory
requires: {embodiment_contract: single_arm_parallel_gripper}
effect_assurance: projected
motion: {strategy: ik_interp, sample_count: 40}
tracking: {kind: timed}
recovery: {max_replans: 0, max_action_retries: 0}
workflow_recovery: {max_recovery_attempts: 0}
runner: {hold_on_completion: false, hold_during_effect_verification: true}
""",
}
MONITOR = '{monitor_id: builtin.composite_effect, revision: "1"}'
ONCE = (PROGRAM, "count: 3", "count: 1")
VERIFIED = (POLICY, "projected", "verified")
MONITORED = (INTEGRATION, "effect_monitors: {}", f"effect_monitors: {{pick: {MONITOR}, place: {MONITOR}}}")


def edit(folder: Path, name: str, old: str, new: str) -> None:
    """With nothing `old`, it adds a line."""
    text = (folder / name).read_text()
    assert old in text
    (folder / name).write_text(text.replace(old, new, 1) if old else f"{text}{new}\n")


def deployed(folder: Path, *edits: tuple[str, str, str]) -> Path:
    for name, text in (FILES | {ROBOT: bundled_robots()["ur5e"].read_text()}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    for each in edits:
        edit(folder, *each)
    return folder / TASK
