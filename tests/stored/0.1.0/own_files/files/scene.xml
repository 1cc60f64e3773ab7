<mujoco model="bench">
  <option density="1.2" viscosity="0.00002" wind="0.1 0 0"/>
  <asset><mesh name="dish" file="dish.obj"/></asset>
  <default>
    <default class="held">
      <joint range="-120 120" damping="1" armature="0.05"/>
      <geom type="capsule" size="0.02" fromto="0 0 0.03 0 0 0.09"/>
      <position kp="200" forcerange="-20 20"/>
    </default>
  </default>
  <worldbody>
    <light pos="0 0 2"/>
    <site name="robot_mount"/>
    <geom name="floor" type="plane" size="2 2 0.1"/>
    <geom name="dish" type="mesh" mesh="dish" pos="0.4 0.1 0"/>
    <geom name="post" type="box" size="0.02 0.02 0.02" pos="0.7 0.3 0.02" contype="0" conaffinity="0"/>
    <body name="cube" pos="0.4 -0.08 0.015">
      <freejoint/>
      <geom name="cube" type="box" size="0.015 0.015 0.015" rgba="1 0 0 1"/>
    </body>
    <body name="gate" pos="0.7 -0.3 0.1">
      <joint name="gate" type="slide" axis="0 1 0" range="0 0.1" damping="5"/>
      <geom name="gate" type="box" size="0.01 0.04 0.04" contype="2" conaffinity="2"/>
    </body>
    <body name="link0" pos="-0.8 0 0" childclass="held">
      <body name="link1"><joint name="joint1" axis="0 0 1"/><geom/>
        <body name="link2" pos="0 0 0.12"><joint name="joint2" axis="0 1 0"/><geom/>
          <body name="link3" pos="0 0 0.12"><joint name="joint3" axis="0 1 0"/><geom/>
            <body name="link4" pos="0 0 0.12"><joint name="joint4" axis="0 1 0"/><geom/>
              <body name="link5" pos="0 0 0.12"><joint name="joint5" axis="0 0 1"/><geom/></body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <contact><pair geom1="post" geom2="gate"/></contact>
  <actuator>
    <position joint="gate" kp="50"/>
    <position joint="joint1" class="held"/>
    <position joint="joint2" class="held"/>
    <position joint="joint3" class="held"/>
    <position joint="joint4" class="held"/>
    <position joint="joint5" class="held"/>
  </actuator>
  <keyframe><key name="home" qpos="0.35 -0.1 0.015 1 0 0 0 0.05 0 0 0 0 0" ctrl="0.05 0 0 0 0 0"/></keyframe>
</mujoco>
