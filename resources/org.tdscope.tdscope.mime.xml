<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tensordict-archive">
    <comment>Tensor dict archive</comment>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.tdz"/>
    <glob pattern="*.torchrl"/>
  </mime-type>
  <mime-type type="application/x-tensordict-leaf">
    <comment>Leaf of a tensor dict</comment>
    <glob pattern="*.memmap"/>
  </mime-type>
  <mime-type type="application/x-safetensors">
    <comment>Safetensors file</comment>
    <glob pattern="*.safetensors"/>
  </mime-type>
  <mime-type type="application/x-npy">
    <comment>NumPy array</comment>
    <glob pattern="*.npy"/>
  </mime-type>
  <mime-type type="application/x-npz">
    <comment>NumPy archive</comment>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.npz"/>
  </mime-type>
</mime-info>
