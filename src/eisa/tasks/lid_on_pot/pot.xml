<mujoco model="pot">
  <!-- 130 mm across and 70 mm high, with two ears. -->
  <default>
    <geom rgba=".55 .58 .62 1" density="2500"/>
  </default>
  <worldbody>
    <body name="pot">
      <freejoint/>
      <geom type="cylinder" size=".065 .003" pos="0 0 .003"/>
      <replicate count="16" euler="0 0 22.5">
        <geom type="box" size=".002 .013 .032" pos=".063 0 .038"/>
      </replicate>
      <replicate count="2" euler="0 0 180">
        <geom type="box" size=".012 .015 .003" pos=".077 0 .052" rgba=".15 .15 .17 1"/>
      </replicate>
    </body>
  </worldbody>
</mujoco>
