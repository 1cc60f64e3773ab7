<robot name="arm">
  <link name="world"/>
  <link name="plinth">
    <inertial><origin xyz="0 0 .03"/><mass value="0.4"/><inertia ixx="1e-3" iyy="1e-3" izz="1e-3" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 .03"/><geometry><box size=".1 .1 .06"/></geometry></collision>
  </link>
  <joint name="to_plinth" type="fixed">
    <parent link="world"/><child link="plinth"/><origin xyz="0 0 0"/>
  </joint>
  <link name="turret">
    <inertial><origin xyz="0 0 .03"/><mass value="0.4"/><inertia ixx="1e-3" iyy="1e-3" izz="1e-3" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 .03"/><geometry><box size=".05 .05 .06"/></geometry></collision>
  </link>
  <joint name="to_turret" type="revolute">
    <parent link="plinth"/><child link="turret"/><origin xyz="0 0 .06"/>
    <axis xyz="0 0 1"/><limit lower="-2.8" upper="2.8" effort="40" velocity="2"/>
    <safety_controller soft_lower_limit="-2" soft_upper_limit="2" k_velocity="1"/>
  </joint>
  <link name="upper">
    <inertial><origin xyz="0 0 .17"/><mass value="0.4"/><inertia ixx="1e-3" iyy="1e-3" izz="1e-3" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 .17"/><geometry><box size=".04 .04 .3"/></geometry></collision>
  </link>
  <joint name="to_upper" type="revolute">
    <parent link="turret"/><child link="upper"/><origin xyz="0 0 .1"/>
    <axis xyz="0 1 0"/><limit lower="-1.5" upper="1.5" effort="40" velocity="2"/>
  </joint>
  <link name="lower">
    <inertial><origin xyz="0 0 .17"/><mass value="0.4"/><inertia ixx="1e-3" iyy="1e-3" izz="1e-3" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 .17"/><geometry><box size=".03 .03 .28"/></geometry></collision>
  </link>
  <joint name="to_lower" type="revolute">
    <parent link="upper"/><child link="lower"/><origin xyz="0 0 .35"/>
    <axis xyz="0 1 0"/><limit lower="-2.6" upper="2.6" effort="40" velocity="2"/>
  </joint>
  <link name="wrist">
    <inertial><origin xyz="0 0 .02"/><mass value="0.1"/><inertia ixx="1e-3" iyy="1e-3" izz="1e-3" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 .02"/><geometry><mesh filename="block.obj"/></geometry></collision>
    <visual><origin xyz="0 0 .02"/><geometry><mesh filename="block.obj"/></geometry></visual>
  </link>
  <joint name="to_wrist" type="revolute">
    <parent link="lower"/><child link="wrist"/><origin xyz="0 0 .35"/>
    <axis xyz="0 1 0"/><limit lower="-2" upper="2" effort="40" velocity="2"/>
  </joint>
  <link name="hub">
    <inertial><origin xyz="0 0 .01"/><mass value="0.1"/><inertia ixx="1e-3" iyy="1e-3" izz="1e-3" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 .01"/><geometry><box size=".03 .03 .02"/></geometry></collision>
  </link>
  <joint name="to_hub" type="revolute">
    <parent link="wrist"/><child link="hub"/><origin xyz="0 0 .04"/>
    <axis xyz="0 0 1"/><limit lower="0" upper="0" effort="40" velocity="2"/>
  </joint>
  <link name="palm">
    <inertial><origin xyz="0 0 .01"/><mass value="0.1"/><inertia ixx="1e-3" iyy="1e-3" izz="1e-3" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 .01"/><geometry><box size=".03 .09 .02"/></geometry></collision>
  </link>
  <joint name="to_palm" type="fixed">
    <parent link="hub"/><child link="palm"/><origin xyz="0 0 .02"/>
  </joint>
  <link name="left">
    <inertial><origin xyz="0 .004 .025"/><mass value="0.02"/><inertia ixx="1e-3" iyy="1e-3" izz="1e-3" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 .004 .025"/><geometry><box size=".018 .008 .05"/></geometry></collision>
  </link>
  <joint name="to_left" type="prismatic">
    <parent link="palm"/><child link="left"/><origin xyz="0 0 .02"/>
    <axis xyz="0 1 0"/><limit lower="0" upper=".035" effort="40" velocity="2"/>
  </joint>
  <link name="right">
    <inertial><origin xyz="0 -.004 .025"/><mass value="0.02"/><inertia ixx="1e-3" iyy="1e-3" izz="1e-3" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 -.004 .025"/><geometry><box size=".018 .008 .05"/></geometry></collision>
  </link>
  <joint name="to_right" type="prismatic">
    <parent link="palm"/><child link="right"/><origin xyz="0 0 .02"/>
    <axis xyz="0 1 0"/><limit lower="-.035" upper="0" effort="40" velocity="2"/><mimic joint="to_left" multiplier="-1"/>
  </joint>
</robot>
