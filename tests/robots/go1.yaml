embodiment_id: go1
description: Unitree Go1, a quadruped with no arm
simulation:
  model:
    package: envpool-assets-mujoco-large
    path: envpool_assets_mujoco_large/mujoco/playground/assets/mujoco_menagerie/unitree_go1/go1.xml
  base:
    body: trunk
    drive:
      kind: quadruped
      trunk_m: [0, 0, 0.3]
      sway_m: 0.05
      legs:
        - &leg
          joints: [FL_hip_joint, FL_thigh_joint, FL_calf_joint]
          foot: FL_calf
          sole_m: [0, 0, -0.213]
          stance_m: [0.19, 0.12, 0.02]
          home: [0, 0.9, -1.8]
        - {<<: *leg, joints: [FR_hip_joint, FR_thigh_joint, FR_calf_joint], foot: FR_calf, stance_m: [0.19, -0.12, 0.02]}
        - {<<: *leg, joints: [RL_hip_joint, RL_thigh_joint, RL_calf_joint], foot: RL_calf, stance_m: [-0.19, 0.12, 0.02]}
        - {<<: *leg, joints: [RR_hip_joint, RR_thigh_joint, RR_calf_joint], foot: RR_calf, stance_m: [-0.19, -0.12, 0.02]}
    max_speed_m_s: 0.4
    max_turn_rad_s: 0.6
    max_acceleration_m_s2: 0.5
    work_spots_m: [[0.6, 0], [1, 0]]
  working_area_m: [1.5, 0, 0.75]
limits:
  max_speed: {value: 1.0, unit: m/s}
  max_angular_speed: {value: 3, unit: rad/s}
  max_acceleration: {value: 6, unit: m/s2}
  max_angular_acceleration: {value: 20, unit: rad/s2}
  max_jerk: {value: 200, unit: m/s3}
skill_profile:
  contract_id: mobile_base
  profile_id: go1
  resources:
    - resource_id: base
      endpoints:
        - {kind: twist, endpoint_id: motion, capabilities: [motion.planar_pose]}
