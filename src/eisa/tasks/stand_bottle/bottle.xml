<mujoco model="bottle">
  <worldbody>
    <body name="bottle">
      <freejoint/>
      <geom type="cylinder" size=".026 .065" pos="0 0 .065" mass=".2" rgba=".2 .5 .3 1"/>
      <geom type="cylinder" size=".012 .025" pos="0 0 .155" mass=".02" rgba=".9 .8 .2 1"/>
    </body>
  </worldbody>
</mujoco>
