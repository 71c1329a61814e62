name: tarn
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx_linux-64=14.3.0
  - sysroot_linux-64=2.28
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - mold=2.40.4
  - pkg-config=0.29.2
  # Libraries
  - libduckdb=1.5.1
  - libarrow=25.0.0
  - libparquet=25.0.0
  - simdjson=4.6.11
  - isa-l=2.32.1
  - libdeflate=1.26
  - zstd=1.5.7
  - xxhash=0.8.3
  - mimalloc=3.2.7
  - yaml-cpp=0.8.0
  - cli11=2.7.2
  - nlohmann_json=3.12.0
  - fmt=12.1.0
  - libsqlite=3.54.1
  - openssl=3.6.5
  - libedit=3.1.20260512
  - indicators=2.3
  # Scripts and tests
  - python=3.13
  - pip
  - minio-server=2025.01.20.14.49.07
  - gtest=1.17.0
  - gmock=1.17.0
  - rapidcheck=2023.4.13
