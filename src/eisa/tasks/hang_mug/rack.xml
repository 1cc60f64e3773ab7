<mujoco model="rack">
  <!-- A post with a hook 8 mm thick, whose tip is turned up. -->
  <default>
    <geom rgba=".35 .25 .17 1"/>
  </default>
  <worldbody>
    <body name="rack">
      <geom type="cylinder" size=".05 .005" pos="0 0 .005"/>
      <geom type="cylinder" size=".01 .14" pos="0 0 .15"/>
      <geom type="capsule" size=".004" fromto="0 0 .26 -.085 0 .26"/>
      <geom type="capsule" size=".004" fromto="-.085 0 .26 -.1 0 .272"/>
    </body>
  </worldbody>
</mujoco>
