embodiment_id: mjcf_arm
simulation:
  model: {path: arm.xml}
  control_parts: {arm: [turret, upper, lower, wrist, palm], eef: [left, right]}
  arms:
    arm:
      tcp: {body: palm, position_m: [0, 0, 0.086], quaternion_xyzw: [0, 0, 1, 0]} # guess: between the pads
      home: [0, 0.2187, 1.4255, 1.4974, 0] # guess: above the working area, pointing down
      max_joint_speed: [2, 2, 2, 2, 2] # guess: the model gives none
      max_joint_acceleration: 12.0 # guess: what the effort limits leave beside the arm's weight
      max_joint_jerk: 360 # guess: no model gives it
      payload_kg: 3.1 # guess: half of what the effort limits could hold; give the maker's figure
      compliance: passive # guess: active, for wiping, doors and screws, takes a force sensor at the wrist
  grippers:
    eef:
      pads: [left, right]
      opening_m: 0.069
      force_n: [7.8, 70.0] # guess: at each pad, least and most; give the maker's figures
      speed_m_s: 0.1 # guess: of the gap; give the maker's figure
      pad_friction: 0.8 # guess: that of rubber
      pad_length_m: 0.008
      pad_width_m: 0.018
      finger_length_m: 0.05
  working_area_m: [0.5, 0, 0] # guess: the tool points down in 100% of 0.16 by 0.3 m round this point
limits:
  max_speed: {value: 0.8, unit: m/s} # guess: of the tool point, as are the limits below
  max_angular_speed: {value: 3, unit: rad/s}
  max_acceleration: {value: 6, unit: m/s2}
  max_angular_acceleration: {value: 20, unit: rad/s2}
  max_jerk: {value: 150, unit: m/s3}
skill_profile:
  contract_id: single_arm_parallel_gripper
  profile_id: mjcf_arm
  resources:
    - resource_id: primary_manipulator
      endpoints:
        - endpoint_id: motion
          control_part: arm
          capabilities: [motion.cartesian_pose, kinematics.forward, kinematics.inverse, kinematics.batch_inverse]
        - {endpoint_id: grasp, control_part: eef, capabilities: [interaction.grasp], command_preset: jaws}
  command_presets:
    - preset_id: jaws
      control_part: eef
      commands: {open: [0.035, 0.035], grasp: [0, 0]}
