#include <algorithm>
#include <map>
#include <queue>
#include <utility>

#include "base/limits.h"
#include "iceberg/manifest_writer.h"
#include "upkeep/manifests.h"

namespace tarn::upkeep {
namespace {

using iceberg::Literal;
using iceberg::ManifestFile;
using iceberg::Precedes;

/// A manifest with the range of its first partition field, by which it is sorted.
struct Span {
  ManifestFile manifest;
  Literal lower;
  Literal upper;
  bool small = false;
  bool oversized = false;
  bool overlaps = false;
};

Span SpanOf(ManifestFile manifest, const std::vector<iceberg::Type>& types,
            const iceberg::ManifestLimits& limits) {
  Span span;
  if (!types.empty() && !manifest.partitions.empty()) {
    const iceberg::PartitionSummary& first = manifest.partitions.front();
    if (first.lower_bound && first.upper_bound) {
      span.lower = iceberg::DeserializeLiteral(*first.lower_bound, types.front());
      span.upper = iceberg::DeserializeLiteral(*first.upper_bound, types.front());
    }
  }
  const std::int64_t files = manifest.files.live();
  // A writer counts its last block uncompressed, so a manifest that it found full may be that much shorter.
  constexpr std::int64_t kLastBlock = 256 * kKiB;
  span.small =
      files < limits.entries / 2 && manifest.length < std::min(limits.bytes / 2, limits.bytes - kLastBlock);
  // A manifest's header alone may pass a tiny limit on bytes.
  span.oversized = files > 2 * limits.entries || (files > 1 && manifest.length / 4 > limits.bytes);
  span.manifest = std::move(manifest);
  return span;
}

bool InOrder(const Span& a, const Span& b) {
  if (Precedes(a.lower, b.lower) || Precedes(b.lower, a.lower)) return Precedes(a.lower, b.lower);
  if (Precedes(a.upper, b.upper) || Precedes(b.upper, a.upper)) return Precedes(a.upper, b.upper);
  return !a.small && b.small;
}

/// Sharing a partition at an end is no overlap. Returns the most that overlap at once.
std::int64_t MarkOverlaps(std::vector<Span>& sorted) {
  const auto ends_later = [](const Span* a, const Span* b) { return Precedes(b->upper, a->upper); };
  std::priority_queue<Span*, std::vector<Span*>, decltype(ends_later)> open(ends_later);
  std::int64_t most = 0;
  for (Span& span : sorted) {
    while (!open.empty() && !Precedes(span.lower, open.top()->upper)) open.pop();
    if (!open.empty()) span.overlaps = open.top()->overlaps = true;
    open.push(&span);
    most = std::max(most, std::ssize(open));
  }
  return most;
}

/// A run lies between manifests that stay, so what is written for it overlaps none of them.
void AddRuns(std::vector<Span>& sorted, const iceberg::ManifestLimits& limits, ManifestPlan& plan) {
  const auto stays = [](const Span& span) { return !span.small && !span.oversized && !span.overlaps; };
  for (auto next = sorted.begin(); next != sorted.end();) {
    const auto first = std::find_if_not(next, sorted.end(), stays);
    next = std::find_if(first, sorted.end(), stays);
    if (first == next || (next - first == 1 && !first->oversized)) continue;
    std::vector<ManifestFile>& run = plan.runs.emplace_back();
    std::int64_t files = 0;
    std::int64_t small = 0;
    for (Span& span : std::span(first, next)) {
      if (span.small) files += span.manifest.files.live();
      small += span.small ? 1 : 0;
      run.push_back(std::move(span.manifest));
    }
    plan.rewritten += std::ssize(run);
    plan.surplus += small - ((files + limits.entries - 1) / limits.entries);
  }
}

}  // namespace

bool ManifestPlan::due() const {
  constexpr std::int64_t kMany = 8;
  // One late event makes a manifest overlap all others, which is no reason to rewrite a year of them.
  return overlap >= kMany || (surplus >= kMany && surplus * kMany >= rewritten);
}

ManifestPlan PlanManifests(const iceberg::TableMetadata& table, std::vector<ManifestFile> manifests) {
  const iceberg::ManifestLimits limits(table);
  ManifestPlan plan{.manifests = std::ssize(manifests)};
  std::map<std::pair<bool, int>, std::vector<Span>> kinds;
  for (ManifestFile& manifest : manifests) {
    const iceberg::PartitionSpec& spec = table.SpecById(manifest.spec_id);
    const auto unknown = [](const auto& field) { return !field.transform.unknown_name.empty(); };
    if (std::ranges::any_of(spec.fields, unknown)) continue;
    std::vector<Span>& kind = kinds[{manifest.holds_deletes, manifest.spec_id}];
    kind.push_back(SpanOf(std::move(manifest), table.PartitionTypes(spec), limits));
  }
  for (auto& [kind, spans] : kinds) {
    std::ranges::reverse(spans);  // Oldest first among equals.
    std::ranges::stable_sort(spans, InOrder);
    plan.overlap = std::max(plan.overlap, MarkOverlaps(spans));
    AddRuns(spans, limits, plan);
  }
  return plan;
}

}  // namespace tarn::upkeep
