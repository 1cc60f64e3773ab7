<mujoco model="shelf">
  <!-- Open toward -x, with 0.22 m between its board and its roof. -->
  <worldbody>
    <body name="shelf">
      <geom type="box" size=".11 .17 .0075" pos="0 0 .1425" rgba=".6 .45 .3 1"/>
      <geom type="box" size=".11 .0075 .1925" pos="0 -.1775 .1925" rgba=".6 .45 .3 1"/>
      <geom type="box" size=".11 .0075 .1925" pos="0 .1775 .1925" rgba=".6 .45 .3 1"/>
      <geom type="box" size=".0075 .185 .1925" pos=".1175 0 .1925" rgba=".5 .37 .25 1"/>
      <geom type="box" size=".11 .17 .0075" pos="0 0 .3775" rgba=".6 .45 .3 1"/>
      <site name="board" type="box" size=".1 .16 .1" pos="0 0 .25" rgba="0 0 0 0"/>
    </body>
  </worldbody>
</mujoco>
