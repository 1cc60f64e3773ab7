<mujoco>
  <asset><mesh name="dish" file="dish.obj"/><mesh name="spare" file="block.obj"/></asset>
  <worldbody>
    <body name="rack">
      <geom type="mesh" mesh="dish"/>
      <body name="slider" pos="0 0 0.1">
        <joint name="slider" type="slide" axis="1 0 0" range="0 0.1" damping="5"/>
        <geom type="box" size="0.02 0.02 0.01" contype="2" conaffinity="2"/>
      </body>
    </body>
  </worldbody>
  <keyframe><key name="home" qpos="0.05"/></keyframe>
</mujoco>
