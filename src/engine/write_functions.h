#pragma once

namespace duckdb {
class Connection;
}

// The functions that the queries behind writes are made of.
namespace tarn::engine {

/// (transform, value): bytes that are equal exactly when the partition values are.
inline constexpr const char* kPartitionKey = "tarn_partition_key";
/// (value, a NULL of the column's type, the column's name): a cast that refuses to drop a struct's field.
inline constexpr const char* kAssign = "tarn_assign";
/// (sort key, sorted sample of such keys, ...): the bits of each key's rank in its sample, interleaved.
inline constexpr const char* kZValue = "tarn_z_value";

void AddWriteFunctions(duckdb::Connection& setup);

}  // namespace tarn::engine
