<mujoco model="bowl">
  <!-- 124 mm across and 50 mm high. Its wall leans out by 35 degrees. -->
  <default>
    <geom density="1500"/>
  </default>
  <worldbody>
    <body name="bowl">
      <freejoint/>
      <geom type="cylinder" size=".03 .002" pos="0 0 .002"/>
      <replicate count="16" euler="0 0 22.5">
        <geom type="box" size=".0015 .0115 .029" pos=".0445 0 .026" euler="0 35 0"/>
      </replicate>
    </body>
  </worldbody>
</mujoco>
