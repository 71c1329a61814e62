#pragma once

#include <string>

#include "detect/alerts/reader.h"
#include "storage/sns_topic.h"

// An alert as each service takes it, within that service's limits.
namespace tarn::detect {

/// The JSON for an incoming webhook. Nothing in it is markup, a mention or a link.
std::string SlackMessageOf(const StoredAlert& alert);

storage::SnsMessage SnsMessageOf(const StoredAlert& alert);

/// A finding with no evidence, in place of one that is too large.
std::string ShortFindingOf(const StoredAlert& alert);

/// What `tarn destinations test` sends.
StoredAlert TestAlert();

}  // namespace tarn::detect
