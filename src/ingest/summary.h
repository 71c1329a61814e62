#pragma once

#include "ingest/options.h"

namespace tarn::ingest {

/// Adds all of `part` but its table's name, and keeps the commonest reasons first.
void AddSummary(const Summary& part, Summary& whole);

/// The same for one of a family's tables, which `whole` then lists if it got any event.
void AddMemberSummary(Summary part, Summary& whole);

}  // namespace tarn::ingest
