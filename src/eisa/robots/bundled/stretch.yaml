# The URDF's efforts, speeds and finger ranges are placeholders. Speeds and accelerations keep within the maker's `max` and
# `trajectory_max` profiles, and the payload is the maker's; the rest is ours.
# Force control uses a simulated sensor at the wrist, which the real robot lacks.
embodiment_id: stretch
description: Hello Robot Stretch 3, on two driven wheels
simulation:
  model: {package: hello-robot-stretch-urdf, path: stretch_urdf/SE3/stretch_description_SE3_eoa_wrist_dw3_tool_sg3.urdf}
  joints:
    joint_head_pan: {fixed: true}
    joint_head_tilt: {fixed: true}
    joint_arm_l2: {follows: joint_arm_l3}
    joint_arm_l1: {follows: joint_arm_l3}
    joint_arm_l0: {follows: joint_arm_l3}
    joint_gripper_finger_left: {range: [-0.1, 0.4]}
    joint_gripper_finger_right: {range: [-0.1, 0.4]}
  touching:
    - [link_mast, link_lift, link_arm_l4, link_arm_l3, link_arm_l2, link_arm_l1, link_arm_l0]
    - [link_arm_l4, link_arm_l3, link_arm_l2, link_arm_l1, link_wrist_yaw_bottom, link_aruco_inner_wrist, link_aruco_top_wrist]
  base:
    body: base_link
    drive:
      kind: differential
      joints: [joint_left_wheel, joint_right_wheel]
      wheel_radius_m: 0.0508
      track_m: 0.3407
      casters: [caster_link]
      assist_m: 0.3
    max_speed_m_s: 0.3
    max_turn_rad_s: 0.9
    max_acceleration_m_s2: 0.3
    max_effort: 6
    work_spots_m: [[-0.02, -0.42], [-0.02, -0.82]]
  configurations:
    stowed: {arm: [1.05, 0.003, 0, -1.5, 0]}
  control_parts:
    arm: [joint_lift, joint_arm_l3, joint_wrist_yaw, joint_wrist_pitch, joint_wrist_roll]
    eef: [joint_gripper_finger_left, joint_gripper_finger_right]
  arms:
    arm:  # the four stages of the telescope move alike, so the wrist goes four times as far as the second joint
      tcp: {body: link_gripper_s3_body, position_m: [0, 0, 0.215], quaternion_xyzw: [0, 0, 0.7071068, 0.7071068]}
      home: [1.05, 0.003, 0, -1.5, 0]
      max_joint_speed: [0.15, 0.06, 1.5, 1.5, 2]
      max_joint_effort: [150, 200, 10, 10, 4]
      max_joint_acceleration: [0.3, 0.1, 3, 4, 4]
      max_joint_jerk: 100
      payload_kg: 2
      compliance: active
  grippers:
    eef:
      pads: [link_gripper_fingertip_left, link_gripper_fingertip_right]
      opening_m: 0.1
      min_gap_m: 0.0134  # at the tips, as the heels meet
      force_n: [6, 35]
      speed_m_s: 0.1
      pad_friction: 1.0
      pad_length_m: 0.035
      pad_width_m: 0.035
      pad_splay_rad: [0.14, 0.39]
      finger_length_m: 0.1
  working_area_m: [1.3, 0, 0.75]
  cameras:
    wrist:  # beside the palm, turned 15 degrees toward the fingers
      arm: arm
      position_m: [0.06, 0, -0.12]  # 39 mm ahead of the real lens, which the gripper's convex hull shuts in
      quaternion_xyzw: [-0.092296, -0.092296, 0.701057, 0.701057]
      fov_rad: [1.5, 1.2]
      pixels: [640, 480]
      range_m: [0.05, 1]
      rate_hz: 10
      depth_noise: 0.002
  floor_cameras:  # 30 degrees outward from straight down. They stand in for the real robot's lidar and panning head.
    front: &floor
      position_m: [0.09, 0, 0.6]
      quaternion_xyzw: [0.683013, -0.683013, 0.183013, -0.183013]
      fov_rad: [2.09, 2.09]
      pixels: [512, 512]
      range_m: [0.2, 2.2]
      rate_hz: 10
      depth_noise: 0.002
    rear: {<<: *floor, position_m: [-0.3, 0, 0.6], quaternion_xyzw: [0.683013, 0.683013, -0.183013, -0.183013]}
limits:
  max_speed: {value: 0.5, unit: m/s}
  max_angular_speed: {value: 3, unit: rad/s}
  max_acceleration: {value: 1.5, unit: m/s2}
  max_angular_acceleration: {value: 20, unit: rad/s2}
  max_jerk: {value: 60, unit: m/s3}

skill_profile:
  contract_id: single_arm_parallel_gripper
  profile_id: stretch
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
    - resource_id: base
      endpoints:
        - {kind: twist, endpoint_id: motion, capabilities: [motion.planar_pose]}
  command_presets:
    - preset_id: jaws
      control_part: eef
      commands: {open: [0.22, 0.22], grasp: [-0.04, -0.04]}
