#pragma once

namespace tarn::catalog {

/// The query of a materialised view. A table that has this property is one.
inline constexpr const char* kViewSqlProperty = "tarn.view.sql";

}  // namespace tarn::catalog
