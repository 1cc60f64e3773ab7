environment_id: heavy_cube
work_area: {init_pos: [0.5, 0, 0]}
simulation:
  background:
    - {uid: plate, shape: {shape_type: Cylinder, radius: 0.06, height: 0.01}, init_pos: [0.5, 0.1, 0.005]}
  rigid_object:
    - uid: cube
      shape: {shape_type: Cube, size: [0.05, 0.05, 0.05]}
      init_pos: [0.5, -0.1, 0.025]
      attrs: {mass_props: {mass: 1}}
