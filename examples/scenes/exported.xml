<!-- A scene as an exporter leaves one: numbered names, nameless geoms, and drawers that open toward negative values. -->
<mujoco model="export">
  <compiler angle="radian"/>
  <default>
    <geom type="box"/>
    <default class="c0"><geom rgba="0.85 0.87 0.9 1"/></default>
    <default class="c1"><geom rgba="0.2 0.45 0.75 1" density="300"/></default>
    <default class="c2"><geom type="capsule" size="0.006" rgba="0.15 0.15 0.15 1"/></default>
  </default>
  <worldbody>
    <light pos="0 0 3" dir="0.2 0.1 -1" directional="true"/>
    <body name="table_0_main" pos="0.4 0 -0.02">
      <geom size="0.6 0.7 0.02" rgba="0.72 0.56 0.38 1"/>
    </body>

    <body name="cabinet_0_main" pos="0.72 0.26 0" childclass="c0">
      <geom size="0.1 0.13 0.03" pos="0 0 0.03"/>
      <geom size="0.1 0.13 0.005" pos="0 0 0.245"/>
      <geom size="0.1 0.005 0.09" pos="0 0.125 0.15"/>
      <geom size="0.1 0.005 0.09" pos="0 -0.125 0.15"/>
      <geom size="0.005 0.12 0.09" pos="0.095 0 0.15"/>
      <body name="link_0" pos="-0.01 0 0.068" childclass="c1">
        <joint name="joint_0" type="slide" axis="1 0 0" range="-0.16 0" damping="4" frictionloss="0.5"/>
        <geom size="0.09 0.11 0.003" pos="0 0 0.003"/>
        <geom size="0.004 0.115 0.038" pos="-0.094 0 0.038"/>
        <geom size="0.003 0.11 0.025" pos="0.087 0 0.031"/>
        <geom size="0.084 0.003 0.025" pos="0 0.107 0.031"/>
        <geom size="0.084 0.003 0.025" pos="0 -0.107 0.031"/>
        <geom class="c2" fromto="-0.135 -0.055 0.045 -0.135 0.055 0.045"/>
        <geom class="c2" fromto="-0.135 -0.055 0.045 -0.1 -0.055 0.045"/>
        <geom class="c2" fromto="-0.135 0.055 0.045 -0.1 0.055 0.045"/>
      </body>
      <body name="link_1" pos="-0.01 0 0.155" childclass="c1">
        <joint name="joint_1" type="slide" axis="1 0 0" range="-0.16 0" damping="4" frictionloss="0.5"/>
        <geom size="0.09 0.11 0.003" pos="0 0 0.003"/>
        <geom size="0.004 0.115 0.038" pos="-0.094 0 0.038"/>
        <geom size="0.003 0.11 0.025" pos="0.087 0 0.031"/>
        <geom size="0.084 0.003 0.025" pos="0 0.107 0.031"/>
        <geom size="0.084 0.003 0.025" pos="0 -0.107 0.031"/>
        <geom class="c2" fromto="-0.135 -0.055 0.045 -0.135 0.055 0.045"/>
        <geom class="c2" fromto="-0.135 -0.055 0.045 -0.1 -0.055 0.045"/>
        <geom class="c2" fromto="-0.135 0.055 0.045 -0.1 0.055 0.045"/>
      </body>
    </body>

    <body name="tray_1_main" pos="0.56 -0.2 0" childclass="c0">
      <geom size="0.07 0.13 0.003" pos="0 0 0.003"/>
      <geom size="0.003 0.13 0.012" pos="0.067 0 0.018"/>
      <geom size="0.003 0.13 0.012" pos="-0.067 0 0.018"/>
      <geom size="0.064 0.003 0.012" pos="0 0.127 0.018"/>
      <geom size="0.064 0.003 0.012" pos="0 0 0.018"/>
      <geom size="0.064 0.003 0.012" pos="0 -0.127 0.018"/>
      <site name="tray_1_left_region" type="box" size="0.06 0.058 0.012" pos="0 0.063 0.018" rgba="0 0 0 0"/>
      <site name="tray_1_right_region" type="box" size="0.06 0.058 0.012" pos="0 -0.063 0.018" rgba="0 0 0 0"/>
    </body>

    <body name="cubeA_main" pos="0.38 -0.08 0.018">
      <freejoint/>
      <geom size="0.018 0.018 0.018" mass="0.05" rgba="0.8 0.12 0.1 1"/>
    </body>
    <body name="obj_3_main" pos="0.36 -0.26 0.014">
      <freejoint/>
      <geom size="0.035 0.022 0.014" mass="0.02" rgba="0.95 0.83 0.15 1"/>
    </body>
  </worldbody>
</mujoco>
