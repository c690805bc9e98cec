# rattler-build build --recipe app/python/conda --channel conda-forge --output-dir FOLDER
context:
  version: 0.1.0

package:
  name: tdscope
  version: ${{ version }}

source:
  path: ../../..

build:
  script:
    - >-
      $PYTHON -m pip install . --verbose --no-build-isolation --no-deps
      -C cmake.define.TDSCOPE_FETCH_QCUSTOMPLOT=ON -C cmake.define.TDSCOPE_RELOCATABLE=ON
  python:
    entry_points:
      - tdscope = tdscope._commands:window
      - tdscope-cli = tdscope._commands:command_line

requirements:
  build: ["${{ compiler('cxx') }}", "${{ stdlib('c') }}", cmake, ninja, pkg-config]
  host: [python, pip, nanobind, scikit-build-core, qt6-main, libgl-devel, libboost-devel, cli11, fmt, libhwy, tbb-devel,
         nlohmann_json, simdjson, eigen, dlpack, benchmark, hdf5, bzip2, liblzma-devel, zlib, zstd, libjpeg-turbo,
         blosc, isa-l, liblzf, libpng, opencl-headers]
  run: [python, anywidget, numpy, "${{ pin_compatible('benchmark', upper_bound='x.x') }}"]

tests:
  - script: python tests/python/installed.py
    files:
      source: [tests/python/installed.py]
  - script: test "$(python -c 'import tdscope; print(tdscope.__version__)')" = ${{ version }}

about:
  summary: Inspector for memory-mapped tensor dicts, replay buffers and weights
  license: Apache-2.0 AND GPL-3.0-or-later
  license_file: [LICENSE, LICENSES/]
