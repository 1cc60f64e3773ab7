<mujoco model="mug">
  <!-- 76 mm across and 90 mm high. Its handle leaves a gap of 24 mm. -->
  <default>
    <geom rgba=".2 .45 .7 1" density="2000"/>
  </default>
  <worldbody>
    <body name="mug">
      <freejoint/>
      <geom type="cylinder" size=".038 .003" pos="0 0 .003"/>
      <replicate count="16" euler="0 0 22.5">
        <geom type="box" size=".002 .0075 .042" pos=".036 0 .048"/>
      </replicate>
      <geom type="capsule" size=".004" fromto=".038 0 .076 .056 0 .076"/>
      <geom type="capsule" size=".004" fromto=".056 0 .076 .066 0 .064"/>
      <geom type="capsule" size=".004" fromto=".066 0 .064 .066 0 .038"/>
      <geom type="capsule" size=".004" fromto=".066 0 .038 .038 0 .02"/>
    </body>
  </worldbody>
</mujoco>
