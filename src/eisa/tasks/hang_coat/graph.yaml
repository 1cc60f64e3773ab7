# The same task as an action graph, written by hand. It names no joint, arm, wheel or coordinate.
eisa_version: 0.1.0
metadata: {defaults: {scene: hang_coat, robot: panda_mobile}}
safety:
  kinematic_limits: {max_speed: {value: 0.5, unit: m/s}}
nodes:
  - {node_id: find, opcode: OBSERVE, parameters: {targets: [coat, rack]}}
  - {node_id: go_to_sofa, opcode: NAVIGATE, parameters: {goal: {type: relation, relation: near, entity: coat}}}
  - node_id: reach
    opcode: REACH
    parameters: {goal: {type: relation, relation: pregrasp, entity: coat}}
    preferences: {next_goal: &hung {type: relation, relation: hanging_from, entity: rack}}
  - {node_id: grasp, opcode: GRASP, parameters: {object: coat}}
  - node_id: lift
    opcode: CARRY
    parameters: {object: coat, goal: {type: relation, relation: lifted, entity: coat, distance: {value: 30, unit: cm}}}
  - {node_id: stow, opcode: CONFIGURE, parameters: {configuration: stowed}}
  - node_id: go_to_rack
    opcode: NAVIGATE
    parameters:
      goal: {type: relation, relation: near, entity: rack}
      maintain: [{type: grasped, object: coat}]
  - {node_id: hang, opcode: CARRY, parameters: {object: coat, goal: *hung}}
  - node_id: release
    opcode: RELEASE
    parameters: {object: coat, support_required: {type: relation, subject: coat, relation: hooked_on, object: rack}}
  - {node_id: withdraw, opcode: REACH, parameters: {goal: {type: relation, relation: clear_of, entity: coat}}}
  - node_id: verify
    opcode: OBSERVE
    parameters: {targets: [coat]}
    contract:
      success: {type: relation, subject: coat, relation: hanging_from, object: rack, hold_for: {value: 0.5, unit: s}}
      verify_within: {value: 10, unit: s}
edges:
  - {sources: [find], target: go_to_sofa}
  - {sources: [go_to_sofa], target: reach}
  - {sources: [reach], target: grasp}
  - {sources: [grasp], target: lift}
  - {sources: [lift], target: stow}
  - {sources: [stow], target: go_to_rack}
  - {sources: [go_to_rack], target: hang}
  - {sources: [hang], target: release}
  - {sources: [release], target: withdraw}
  - {sources: [withdraw], target: verify}
