# What lets the DuckDB of `make bench` read from MinIO.
name: tarn-httpfs
channels:
  - conda-forge
  - nodefaults
dependencies:
  - duckdb-extension-httpfs=1.5.1
