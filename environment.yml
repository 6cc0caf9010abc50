# QGIS's side only. The plugin's own installer builds the engine's environment from requirements.txt.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - qgis=3.44
  - pytest>=8.4
