"""Measures Tarn beside DuckDB and ClickHouse. docs/performance.md gives the method."""
