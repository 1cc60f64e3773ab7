integration_id: peek_v1
program_id: peek
requires: {scene_contract: chest_v1, embodiment_contract: single_arm_parallel_gripper}
scene_binding: {contract_id: chest_v1, registry_id: chest}
runtime_services:
  registered_semantic_lowerers:
    - kind: plugin
      call_id: example.peek
      fingerprint: sha256:872cacb7fbf3fd700fe4232ac40c5aa75e39cfb99c7e989f813aec19b4980c14
