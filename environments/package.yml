# For `make package`.
name: tarn-package
channels:
  - conda-forge
  - nodefaults
dependencies:
  - patchelf=0.17.2
