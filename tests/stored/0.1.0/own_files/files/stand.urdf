<robot name="stand">
  <link name="stand_top">
    <visual><origin xyz="0 0 0.015"/><geometry><mesh filename="block.obj"/></geometry></visual>
    <collision><origin xyz="0 0 0.015"/><geometry><box size="0.03 0.03 0.03"/></geometry></collision>
  </link>
</robot>
