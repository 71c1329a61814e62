#pragma once

#include <cstdint>

#include "ingest/decode/arena.h"
#include "ingest/decode/value.h"
#include "ingest/definition/source_definition.h"

namespace tarn::ingest {

// Each gives NULL for what will not convert, and keeps the value's slot only if nothing of it was dropped.

/// Converts `count` values, which may be NULL.
void Convert(const Value* in, std::size_t count, ValueType type, Arena& arena, Value* out);

Value ToText(Value value, Arena& arena);
Value ToInteger(Value value);
/// A decimal number times `factor`, rounded.
Value Scale(Value value, std::int64_t factor, Arena& arena);

}  // namespace tarn::ingest
