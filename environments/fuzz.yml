# For `make fuzz`. Only libFuzzer comes from here; the sanitizers are the compiler's own.
name: tarn-fuzz
channels:
  - conda-forge
  - nodefaults
dependencies:
  - compiler-rt=22.1.0
