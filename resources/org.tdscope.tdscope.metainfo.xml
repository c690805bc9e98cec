<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.tdscope.tdscope</id>
  <name>tdscope</name>
  <summary>Browse replay buffers, datasets and weights of any size</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      An inspector for the memory-mapped folders in which PyTorch's tensordict and TorchRL keep replay buffers, datasets
      and weights. Drop one on the window, even a terabyte, and browse its tree, slices and plots at once.
    </p>
    <ul>
      <li>Tables, lines, images, heatmaps and histograms of any slice, with exact statistics</li>
      <li>Checks a buffer for faults, lists its episodes, and follows it while it is written</li>
      <li>Shows whether each leaf stays mapped when it is copied or moved to a device</li>
      <li>Also opens safetensors, torch.save, pickle, NumPy, Zarr and HDF5 files, and never executes a pickle</li>
    </ul>
  </description>
  <launchable type="desktop-id">org.tdscope.tdscope.desktop</launchable>
  <provides>
    <binary>tdscope</binary>
    <mediatype>application/x-tensordict-archive</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
