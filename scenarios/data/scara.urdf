<?xml version="1.0"?>
<robot name="scara">
  <link name="base"/>
  <link name="upper_arm"/>
  <link name="forearm"/>
  <link name="quill"/>
  <link name="nozzle"/>

  <joint name="shoulder" type="revolute">
    <parent link="base"/>
    <child link="upper_arm"/>
    <origin xyz="0 0 0.25"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.2" upper="2.2" effort="20" velocity="4"/>
  </joint>

  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/>
    <child link="forearm"/>
    <origin xyz="0.25 0 0.03"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.5" upper="2.5" effort="10" velocity="6"/>
  </joint>

  <joint name="lift" type="prismatic">
    <parent link="forearm"/>
    <child link="quill"/>
    <origin xyz="0.2 0 0"/>
    <axis xyz="0 0 -1"/>
    <limit lower="0" upper="0.18" effort="50" velocity="1"/>
  </joint>

  <joint name="mount" type="fixed">
    <parent link="quill"/>
    <child link="nozzle"/>
    <origin xyz="0 0 -0.08"/>
  </joint>
</robot>
