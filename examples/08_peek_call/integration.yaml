integration_id: peek_v1
program_id: peek
requires: {scene_contract: chest_v1, embodiment_contract: single_arm_parallel_gripper}
scene_binding: {contract_id: chest_v1, registry_id: chest}
runtime_services:
  registered_semantic_lowerers:
    - kind: plugin
      call_id: example.peek
      fingerprint: sha256:8a8876c3346f093e4c46f50026815edfc2c6a939262b7245a5fbb31f278f0cc7
