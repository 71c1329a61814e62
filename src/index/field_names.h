#pragma once

#include <optional>

#include "index/fields.h"

namespace tarn::index {

/// What a text column of this name holds in OCSF, in ECS or by common habit, if that is an indicator.
/// `src_ip`, `srcIp`, `SRC-IP` and `src.ip` read alike.
std::optional<FieldKind> KindByName(const iceberg::ColumnPath& path);

}  // namespace tarn::index
