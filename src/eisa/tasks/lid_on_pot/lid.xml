<mujoco model="lid">
  <worldbody>
    <body name="lid">
      <freejoint/>
      <geom type="cylinder" size=".069 .003" pos="0 0 .003" mass=".09" rgba=".75 .2 .18 1"/>
      <geom type="cylinder" size=".011 .014" pos="0 0 .02" mass=".02" rgba=".15 .15 .17 1"/>
    </body>
  </worldbody>
</mujoco>
