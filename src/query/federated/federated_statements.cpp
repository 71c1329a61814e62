#include "query/federated/federated_statements.h"

namespace tarn::query {

std::string ShowCreateFederatedTable(const catalog::TableRecord&) { return {}; }

}  // namespace tarn::query
