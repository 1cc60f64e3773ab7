<mujoco model="kitchen">
  <default>
    <geom type="box"/>
    <default class="drawer">
      <joint type="slide" axis="-1 0 0" range="0 0.18" damping="8" frictionloss="1.5"/>
      <geom mass="0.06" rgba="0.88 0.76 0.55 1"/>
      <default class="bar"><geom type="capsule" size="0.004" mass="0.02" rgba="0.3 0.3 0.3 1"/></default>
    </default>
  </default>
  <worldbody>
    <body name="table" pos="0.45 0 -0.02"><geom size="0.6 0.7 0.02" rgba="0.78 0.64 0.47 1"/></body>
    <body name="cabinet" pos="0.74 0.22 0">
      <geom size="0.11 0.13 0.045" pos="0 0 0.045" rgba="0.5 0.35 0.2 1"/>
      <geom size="0.11 0.13 0.005" pos="0 0 0.285" rgba="0.5 0.35 0.2 1"/>
      <geom size="0.11 0.005 0.095" pos="0 0.125 0.185" rgba="0.5 0.35 0.2 1"/>
      <geom size="0.11 0.005 0.095" pos="0 -0.125 0.185" rgba="0.5 0.35 0.2 1"/>
      <body name="bottom_drawer" pos="0 0 0.1" childclass="drawer">
        <joint name="bottom_drawer_slide"/>
        <geom size="0.1 0.11 0.004" mass="0.25"/>
        <geom size="0.004 0.11 0.03" pos="-0.104 0 0.026"/>
        <geom size="0.004 0.11 0.03" pos="0.096 0 0.026"/>
        <geom size="0.1 0.004 0.03" pos="0 0.106 0.026"/>
        <geom size="0.1 0.004 0.03" pos="0 -0.106 0.026"/>
        <geom name="bottom_drawer_handle" class="bar" size="0.007" fromto="-0.155 -0.05 0.03 -0.155 0.05 0.03"/>
        <geom class="bar" fromto="-0.155 -0.05 0.03 -0.108 -0.05 0.03"/>
        <geom class="bar" fromto="-0.155 0.05 0.03 -0.108 0.05 0.03"/>
      </body>
      <body name="top_drawer" pos="0 0 0.205" childclass="drawer">
        <joint name="top_drawer_slide"/>
        <geom size="0.1 0.11 0.004" mass="0.25"/>
        <geom size="0.004 0.11 0.03" pos="-0.104 0 0.026"/>
        <geom size="0.004 0.11 0.03" pos="0.096 0 0.026"/>
        <geom size="0.1 0.004 0.03" pos="0 0.106 0.026"/>
        <geom size="0.1 0.004 0.03" pos="0 -0.106 0.026"/>
        <geom name="top_drawer_handle" class="bar" size="0.007" fromto="-0.155 -0.05 0.03 -0.155 0.05 0.03"/>
        <geom class="bar" fromto="-0.155 -0.05 0.03 -0.108 -0.05 0.03"/>
        <geom class="bar" fromto="-0.155 0.05 0.03 -0.108 0.05 0.03"/>
      </body>
    </body>
    <body name="plate" pos="0.58 -0.14 0.005"><geom type="cylinder" size="0.07 0.005" rgba="1 1 1 1"/></body>
    <body name="basket" pos="0.5 -0.42 0">
      <geom size="0.08 0.08 0.003" pos="0 0 0.003" rgba="0.6 0.45 0.25 1"/>
      <geom size="0.08 0.003 0.025" pos="0 0.077 0.025" rgba="0.6 0.45 0.25 1"/>
      <geom size="0.08 0.003 0.025" pos="0 -0.077 0.025" rgba="0.6 0.45 0.25 1"/>
      <geom size="0.003 0.08 0.025" pos="0.077 0 0.025" rgba="0.6 0.45 0.25 1"/>
      <geom size="0.003 0.08 0.025" pos="-0.077 0 0.025" rgba="0.6 0.45 0.25 1"/>
    </body>
    <body name="red_cube" pos="0.36 -0.08 0.018"><freejoint/><geom size="0.018 0.018 0.018" mass="0.05" rgba="0.85 0.15 0.15 1"/></body>
    <body name="green_cube" pos="0.4 -0.22 0.018"><freejoint/><geom size="0.018 0.018 0.018" mass="0.05" rgba="0.15 0.65 0.25 1"/></body>
    <body name="soup_can" pos="0.27 -0.33 0.04"><freejoint/><geom type="cylinder" size="0.022 0.04" mass="0.2" rgba="0.15 0.3 0.85 1"/></body>
    <body name="butter" pos="0.7 0.22 0.117"><freejoint/><geom size="0.016 0.03 0.013" mass="0.08" rgba="0.95 0.8 0.15 1"/></body>
    <body name="vase" pos="0.22 0.42 0.09"><freejoint/><geom type="cylinder" size="0.03 0.09" mass="0.3" rgba="0.9 0.9 1 1"/></body>
  </worldbody>
</mujoco>
