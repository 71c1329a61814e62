#pragma once

#include <duckdb/common/types/vector.hpp>

namespace tarn::engine {

/// Whether its values are entries of a dictionary that has an id and outlasts the batch, as a file's does.
inline bool HasLastingDictionary(const duckdb::Vector& values) {
  using duckdb::DictionaryVector;
  return values.GetVectorType() == duckdb::VectorType::DICTIONARY_VECTOR &&
         DictionaryVector::DictionarySize(values).IsValid() &&
         !DictionaryVector::DictionaryId(values).empty();
}

}  // namespace tarn::engine
