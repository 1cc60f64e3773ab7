<mujoco model="arm">
  <compiler angle="radian"/>
  <default><geom type="box"/><joint armature="0.3" axis="0 1 0"/></default>
  <worldbody>
    <body name="plinth"><geom size=".05 .05 .025" pos="0 0 .026"/>
      <body name="turret" pos="0 0 .06"><joint name="turret" axis="0 0 1" range="-2.8 2.8"/><geom size=".025 .025 .03" pos="0 0 .03"/>
        <body name="upper" pos="0 0 .1"><joint name="upper" range="-1.5 1.5"/><geom size=".02 .02 .15" pos="0 0 .17"/>
          <body name="lower" pos="0 0 .35"><joint name="lower" range="-2.6 2.6"/><geom size=".015 .015 .14" pos="0 0 .17"/>
            <body name="wrist" pos="0 0 .35"><joint name="wrist" range="-2 2"/><geom size=".015 .015 .015" pos="0 0 .02"/>
              <body name="palm" pos="0 0 .04"><joint name="palm" axis="0 0 1" range="-2.8 2.8"/><geom size=".015 .045 .01" pos="0 0 .03"/>
                <body name="left" pos="0 0 .04">
                  <joint name="left" type="slide" range="0 .035" armature="1.5"/><geom size=".009 .004 .025" pos="0 .004 .025"/>
                  <body name="left_nail"><geom size=".004 .001 .004" pos="0 .009 .04"/></body>
                </body>
                <body name="right" pos="0 0 .04">
                  <joint name="right" type="slide" axis="0 -1 0" range="0 .035" armature="1.5"/><geom size=".009 .004 .025" pos="0 -.004 .025"/>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <general joint="turret" gear="2" gainprm="1000" biastype="affine" biasprm="0 -500 -50" forcerange="-20 20"/>
    <position joint="upper" kp="2000" kv="200" forcerange="-40 40"/>
    <position joint="lower" kp="2000" kv="200" forcerange="-40 40"/>
    <position joint="wrist" kp="2000" kv="200" forcerange="-40 40"/>
    <position joint="palm" kp="2000" kv="200" forcerange="-40 40"/>
  </actuator>
</mujoco>
