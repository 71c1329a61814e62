# For building, linting and testing the console in web/.
name: tarn-web
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nodejs=24.16.0
