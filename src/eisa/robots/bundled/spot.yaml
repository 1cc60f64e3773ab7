# The model allows 1000 Nm at every joint. These limits are the maker's motor torques times its gear ratios, and the rotor
# inertias are those of the RAI Institute's model. Speeds and accelerations are ours. Force control uses a simulated sensor
# at the wrist, which the real robot lacks.
embodiment_id: spot
description: Boston Dynamics Spot, a quadruped with an arm
simulation:
  model:
    package: envpool-assets-mujoco-large
    path: envpool_assets_mujoco_large/mujoco/playground/assets/mujoco_menagerie/boston_dynamics_spot/spot_arm.xml
  joints:
    fl_hx: {armature: 0.04}
    fl_hy: {armature: 0.04}
    fl_kn: {armature: 0.073}
    fr_hx: {armature: 0.04}
    fr_hy: {armature: 0.04}
    fr_kn: {armature: 0.073}
    hl_hx: {armature: 0.04}
    hl_hy: {armature: 0.04}
    hl_kn: {armature: 0.073}
    hr_hx: {armature: 0.04}
    hr_hy: {armature: 0.04}
    hr_kn: {armature: 0.073}
    arm_sh0: {armature: 0.18}
    arm_sh1: {armature: 0.72}
    arm_el0: {armature: 0.18}
    arm_el1: {armature: 0.055}
    arm_wr0: {armature: 0.055}
    arm_wr1: {armature: 0.08}
    arm_f1x: {armature: 0.017}
  base:
    body: body
    drive:
      kind: quadruped
      trunk_m: [-0.02, 0, 0.5]
      sway_m: 0.06
      max_step_m: 0.15
      legs:
        - &leg
          joints: [fl_hx, fl_hy, fl_kn]
          foot: fl_lleg
          sole_m: [0, 0, -0.3365]
          stance_m: [0.3, 0.15, 0.032]
          home: [0, 0.9, -1.6]
          max_joint_effort: [44.8, 44.8, 100]
        - {<<: *leg, joints: [fr_hx, fr_hy, fr_kn], foot: fr_lleg, stance_m: [0.3, -0.15, 0.032]}
        - {<<: *leg, joints: [hl_hx, hl_hy, hl_kn], foot: hl_lleg, stance_m: [-0.3, 0.15, 0.032]}
        - {<<: *leg, joints: [hr_hx, hr_hy, hr_kn], foot: hr_lleg, stance_m: [-0.3, -0.15, 0.032]}
    max_speed_m_s: 0.5
    max_turn_rad_s: 0.6
    max_acceleration_m_s2: 0.5
    walking:  # as measured in this simulation
      side_speed_m_s: 0.3
      closing_s: 1.7
      least_friction: 0.1
      sway: {speed_m_s: [0.1, 0.12, 0.07], angular_speed_rad_s: 0.2, acceleration_m_s2: 2.4, angular_acceleration_rad_s2: 5, jerk_m_s3: 80}
      step_sway: {speed_m_s: [0.3, 0.15, 0.3], angular_speed_rad_s: 0.6, acceleration_m_s2: 5, angular_acceleration_rad_s2: 15, jerk_m_s3: 170}
    work_spots_m: [[0.8, 0], [1.1, 0]]
  torso:
    joints:
      trunk_forward: {range: [-0.1, 0.1], max_speed: 0.2, max_acceleration: 0.4}
      trunk_up: {range: [-0.2, 0.06], max_speed: 0.25, max_acceleration: 0.6}
      trunk_pitch: {range: [-0.25, 0.25], max_speed: 0.5, max_acceleration: 1}
    max_joint_jerk: 30
    balance_margin_m: 0.05
  configurations:
    crouched: {torso: [0, -0.18, 0]}
    stowed: {arm: [0, -2.2, 2.1, 0, 1.6, 0]}
  control_parts:
    arm: [arm_sh0, arm_sh1, arm_el0, arm_el1, arm_wr0, arm_wr1]
    eef: [arm_f1x]
  arms:
    arm:
      # Level with the tooth of the fixed jaw, and midway to the finger when that is parallel to it.
      tcp: {body: arm_link_wr1, position_m: [0.2235, 0, -0.015], quaternion_xyzw: [0.5, 0.5, 0.5, 0.5]}
      home: [0, -2.2, 2.1, 0, 1.6, 0]
      max_joint_speed: [2, 2, 2, 3, 3, 3]
      max_joint_effort: [89.8, 89.8, 89.8, 23.2, 23.2, 23.2]
      max_joint_acceleration: 6
      max_joint_jerk: 300
      payload_kg: 1.5  # under which the model's servos sag by 15 mm. The maker's is 5 kg.
      compliance: active
  grippers:
    eef:
      pads: [arm_link_wr1, arm_link_fngr]
      opening_m: 0.1
      force_n: [10, 80]  # 10.2 Nm at the hinge, of the maker's 11.3
      speed_m_s: 0.1
      pad_friction: 1.0
      pad_length_m: 0.04
      pad_width_m: 0.04
      finger_length_m: 0.09
      overbite_m: 0.015
      overshoot: 1.7  # what is held deep in the claw has a third of the lever that the teeth have
      tolerances: {width_m: 0.01}  # something narrow sinks in between the finger's two teeth
  working_area_m: [1.5, 0, 0.75]
  cameras:
    wrist:  # beside the claw, turned 15 degrees toward it. The real one is in the palm, which the finger's hulls shut in.
      arm: arm
      position_m: [0.07, 0, -0.09]
      quaternion_xyzw: [-0.092296, -0.092296, 0.701057, 0.701057]
      fov_rad: [1.5, 1.2]
      pixels: [640, 480]
      range_m: [0.05, 1]
      rate_hz: 10
      depth_noise: 0.002
  floor_cameras:  # 30 degrees outward from straight down. They stand in for the real robot's five stereo pairs.
    front: &floor
      position_m: [0.44, 0, 0.52]
      quaternion_xyzw: [0.683013, -0.683013, 0.183013, -0.183013]
      fov_rad: [2.09, 2.09]
      pixels: [512, 512]
      range_m: [0.2, 2.2]
      rate_hz: 10
      depth_noise: 0.002
    rear: {<<: *floor, position_m: [-0.47, 0, 0.52], quaternion_xyzw: [0.683013, 0.683013, -0.183013, -0.183013]}
    left: {<<: *floor, position_m: [-0.05, 0.23, 0.52], quaternion_xyzw: [0.965926, 0, 0, -0.258819]}
    right: {<<: *floor, position_m: [-0.05, -0.23, 0.52], quaternion_xyzw: [0, 0.965926, -0.258819, 0]}
limits:
  max_speed: {value: 1.0, unit: m/s}
  max_angular_speed: {value: 3, unit: rad/s}
  max_acceleration: {value: 6, unit: m/s2}
  max_angular_acceleration: {value: 20, unit: rad/s2}
  max_jerk: {value: 200, unit: m/s3}
skill_profile:
  contract_id: single_arm_parallel_gripper
  profile_id: spot
  resources:
    - resource_id: primary_manipulator
      endpoints:
        - endpoint_id: motion
          control_part: arm
          capabilities: [motion.cartesian_pose, kinematics.forward, kinematics.inverse, kinematics.batch_inverse]
        - {endpoint_id: grasp, control_part: eef, capabilities: [interaction.grasp]}
    - resource_id: base
      endpoints:
        - {kind: twist, endpoint_id: motion, capabilities: [motion.planar_pose]}
  command_presets:
    - {preset_id: eef, commands: {open: [-1.02], grasp: [0]}}
