# The URDF's efforts and speeds are placeholders. These follow the 12 V STS3215 servo: 30 kg cm at a stall, 45 rpm unloaded.
embodiment_id: so101
description: SO-101 hobby arm, with five joints and one moving jaw
simulation:
  model:
    package: example-robot-data
    path: cmeel.prefix/share/example-robot-data/robots/so_arm_description/urdf/so101.urdf
  control_parts:
    arm: [shoulder_pan, shoulder_lift, elbow_flex, wrist_flex, wrist_roll]
    eef: [gripper]
  arms:
    arm:
      tcp: {body: gripper_link, position_m: [0.0046, -0.0002, -0.0994], quaternion_xyzw: [0.7071068, 0.7071068, 0, 0]}
      home: [0, -0.6, 0.1, 1.5, -1.52]
      max_joint_speed: [3, 3, 3, 3, 3]
      max_joint_effort: [2.94, 2.94, 2.94, 2.94, 2.94]
      max_joint_acceleration: 12
      max_joint_jerk: 400
      payload_kg: 0.3
  grippers:
    eef:
      pads: [gripper_link, moving_jaw_so101_v1_link]
      opening_m: 0.055
      force_n: [3, 25]
      speed_m_s: 0.1
      pad_friction: 0.8
      pad_length_m: 0.01
      pad_width_m: 0.012
      finger_length_m: 0.06
  working_area_m: [0.25, 0, 0]
lerobot:
  robot_type: so_follower
  gripper_travel: [-0.174533, 1.74533]
limits:
  max_speed: {value: 0.4, unit: m/s}
  max_angular_speed: {value: 3, unit: rad/s}
  max_acceleration: {value: 3, unit: m/s2}
  max_angular_acceleration: {value: 20, unit: rad/s2}
  max_jerk: {value: 150, unit: m/s3}
skill_profile:
  contract_id: single_arm_parallel_gripper
  profile_id: so101
  resources:
    - resource_id: primary_manipulator
      endpoints:
        - endpoint_id: motion
          control_part: arm
          capabilities: [motion.cartesian_pose, kinematics.forward, kinematics.inverse, kinematics.batch_inverse]
        - endpoint_id: grasp
          control_part: eef
          capabilities: [interaction.grasp]
          command_preset: jaws
  command_presets:
    - preset_id: jaws
      control_part: eef
      commands: {open: [0.5755], grasp: [-0.1745]}
