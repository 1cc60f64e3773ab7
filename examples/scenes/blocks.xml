<mujoco model="blocks">
  <default>
    <geom type="box"/>
  </default>
  <worldbody>
    <body name="table" pos="0.45 0 -0.02"><geom size="0.6 0.7 0.02" rgba="0.78 0.64 0.47 1"/></body>
    <body name="red_bin" pos="0.42 0.36 0">
      <geom size="0.085 0.085 0.003" pos="0 0 0.003" rgba="0.85 0.15 0.15 1"/>
      <geom size="0.085 0.003 0.025" pos="0 0.082 0.025" rgba="0.85 0.15 0.15 1"/>
      <geom size="0.085 0.003 0.025" pos="0 -0.082 0.025" rgba="0.85 0.15 0.15 1"/>
      <geom size="0.003 0.085 0.025" pos="0.082 0 0.025" rgba="0.85 0.15 0.15 1"/>
      <geom size="0.003 0.085 0.025" pos="-0.082 0 0.025" rgba="0.85 0.15 0.15 1"/>
    </body>
    <body name="blue_bin" pos="0.42 -0.36 0">
      <geom size="0.085 0.085 0.003" pos="0 0 0.003" rgba="0.15 0.3 0.85 1"/>
      <geom size="0.085 0.003 0.025" pos="0 0.082 0.025" rgba="0.15 0.3 0.85 1"/>
      <geom size="0.085 0.003 0.025" pos="0 -0.082 0.025" rgba="0.15 0.3 0.85 1"/>
      <geom size="0.003 0.085 0.025" pos="0.082 0 0.025" rgba="0.15 0.3 0.85 1"/>
      <geom size="0.003 0.085 0.025" pos="-0.082 0 0.025" rgba="0.15 0.3 0.85 1"/>
    </body>
    <body name="coaster" pos="0.62 0 0.003"><geom type="cylinder" size="0.035 0.003" rgba="0.1 0.1 0.1 1"/></body>
    <body name="block_1" pos="0.36 0.16 0.018"><freejoint/><geom size="0.018 0.018 0.018" mass="0.05" rgba="0.85 0.15 0.15 1"/></body>
    <body name="block_2" pos="0.36 0.16 0.054"><freejoint/><geom size="0.018 0.018 0.018" mass="0.05" rgba="0.15 0.3 0.85 1"/></body>
    <body name="block_3" pos="0.36 0.16 0.09"><freejoint/><geom size="0.018 0.018 0.018" mass="0.05" rgba="0.85 0.15 0.15 1"/></body>
    <body name="block_4" pos="0.36 -0.16 0.018"><freejoint/><geom size="0.018 0.018 0.018" mass="0.05" rgba="0.15 0.3 0.85 1"/></body>
    <body name="block_5" pos="0.36 -0.16 0.054"><freejoint/><geom size="0.018 0.018 0.018" mass="0.05" rgba="0.85 0.15 0.15 1"/></body>
    <body name="block_6" pos="0.36 -0.16 0.09"><freejoint/><geom size="0.018 0.018 0.018" mass="0.05" rgba="0.15 0.3 0.85 1"/></body>
    <body name="block_7" pos="0.54 0.16 0.018"><freejoint/><geom size="0.018 0.018 0.018" mass="0.05" rgba="0.85 0.15 0.15 1"/></body>
    <body name="block_8" pos="0.54 0.16 0.054"><freejoint/><geom size="0.018 0.018 0.018" mass="0.05" rgba="0.15 0.3 0.85 1"/></body>
    <body name="block_9" pos="0.54 -0.16 0.018"><freejoint/><geom size="0.018 0.018 0.018" mass="0.05" rgba="0.15 0.3 0.85 1"/></body>
    <body name="block_10" pos="0.54 -0.16 0.054"><freejoint/><geom size="0.018 0.018 0.018" mass="0.05" rgba="0.85 0.15 0.15 1"/></body>
    <body name="big_green_block" pos="0.34 0 0.023"><freejoint/><geom size="0.023 0.023 0.023" mass="0.05" rgba="0.15 0.65 0.25 1"/></body>
    <body name="yellow_block" pos="0.47 0 0.015"><freejoint/><geom size="0.015 0.015 0.015" mass="0.05" rgba="0.95 0.8 0.15 1"/></body>
  </worldbody>
</mujoco>
