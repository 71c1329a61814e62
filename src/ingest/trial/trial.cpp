#include "ingest/trial/trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>

#include "base/error.h"
#include "ingest/dedupe/dedupe_spec.h"
#include "ingest/family/family.h"
#include "ingest/family/record_sorter.h"
#include "ingest/pipeline/index_settings.h"
#include "ingest/trial/dry_run.h"
#include "ingest/trial/file_head.h"
#include "ingest/trial/row_json.h"

namespace tarn::ingest {
namespace {

/// Whoever writes the logs chooses the fields' names.
constexpr std::size_t kMostUnmapped = 1000;
constexpr std::size_t kLongestName = 256;
constexpr const char* kFurtherFields = "(further fields)";

void CollectLeaves(const Column& parent, const std::string& prefix,
                   std::map<std::string, const Column*>& leaves) {
  for (const Column& column : parent.children) {
    if (column.type == iceberg::TypeId::kStruct) {
      CollectLeaves(column, prefix + column.name + ".", leaves);
    } else {
      leaves[prefix + column.name] = &column;
    }
  }
}

/// Each table's records are read in a pass of their own.
template <typename Item>
void KeepFirst(std::vector<Item>& items, std::size_t of_earlier_files, std::size_t most) {
  std::ranges::stable_sort(std::span(items).subspan(of_earlier_files), {}, &Item::line);
  items.resize(std::min(items.size(), most));
}

}  // namespace

/// What fills one table.
struct Trial::Lane {
  Lane(SourceDefinition definition, const TrialOptions& options)
      : source(std::move(definition)), run(source, options.limits, Mapper::Scope::kAll, options.fields) {
    static_cast<void>(DedupeKey(source, run.mapper(), /*asked=*/false));
    CollectLeaves(run.mapper().root(), "", unfilled);
    unfilled.erase("unmapped");
  }

  const SourceDefinition source;
  DryRun run;
  std::map<std::string, const Column*> unfilled;
  bool used = false;
};

struct Trial::State {
  std::optional<SourceDefinition> family;
  std::vector<std::unique_ptr<Lane>> lanes;
  JsonObjectReader unmapped;
};

Trial::Trial(const SourceLibrary& library, const std::string& source, TrialOptions options)
    : options_(std::move(options)), state_(std::make_unique<State>()) {
  SourceDefinition definition = library.Load(source);
  if (definition.tables == nullptr) {
    static_cast<void>(IndexSettings(library, definition));
    AddLane(std::move(definition));
    return;
  }
  for (const std::string& member : TablesOf(definition)) AddLane(library.Load(member));
  state_->family = std::move(definition);
}

Trial::Trial(SourceDefinition source, TrialOptions options)
    : options_(std::move(options)), state_(std::make_unique<State>()) {
  AddLane(std::move(source));
}

Trial::~Trial() = default;

void Trial::AddLane(SourceDefinition source) {
  const Lane& lane = *state_->lanes.emplace_back(std::make_unique<Lane>(std::move(source), options_));
  for (const auto& [name, column] : lane.unfilled) report_.columns.insert(name);
}

void Trial::AddText(const std::string& file, const std::string& text) {
  FileHead head(text);
  Add(file, [&] { return head.Open(); });
}

void Trial::Add(const std::string& file, const Open& open) {
  const TrialReport before = report_;
  try {
    for (std::size_t member = 0; member < state_->lanes.size(); ++member) {
      Lane& lane = *state_->lanes[member];
      std::optional<RecordSorter> sorter;
      if (state_->family) {
        sorter.emplace(*state_->family, lane.run.layouts(), options_.limits);
        lane.run.takes = [&, by_name = MemberOfKind(*state_->family->tables, KindOfFile(file))](
                             std::string_view text, const Frame& frame) {
          return sorter->Sort(text, frame).value_or(by_name) == member;
        };
      }
      Read(lane, file, *open());
      KeepFirst(report_.rows, before.rows.size(), options_.most_rows);
      KeepFirst(report_.failures, before.failures.size(),
                std::max(options_.most_failures, before.failures.size()));
    }
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled || error.code() == ErrorCode::kInvalidConfig) throw;
    // An ingest stores none of such a file.
    report_ = before;
    ++report_.failed_files;
    report_.failures.push_back({file, 0, error.what()});
  }
  report_.empty_columns.clear();
  for (const std::unique_ptr<Lane>& lane : state_->lanes) {
    if (!lane->used) continue;
    for (const auto& [name, column] : lane->unfilled) report_.empty_columns.insert(name);
  }
}

void Trial::Read(Lane& lane, const std::string& file, ByteStream& content) {
  const Column& root = lane.run.mapper().root();
  const auto unmapped = std::ranges::find(root.children, "unmapped", &Column::name);
  std::size_t rows = 0;
  std::size_t failures = 0;
  lane.run.Read(content, {.records = options_.most_records}, [&](const DryRun::Record& record) {
    if (options_.cancel != nullptr) options_.cancel->ThrowIfCancelled();
    if (record.fate == DryRun::Fate::kDropped) ++report_.dropped;
    if (record.fate == DryRun::Fate::kRefused) {
      ++report_.quarantined;
      if (failures++ < options_.most_failures) report_.failures.push_back({file, record.line, record.reason});
    }
    if (record.fate != DryRun::Fate::kEvent) return;
    ++report_.mapped;
    lane.used = true;
    std::erase_if(lane.unfilled, [&](const auto& leaf) { return IsFilled(*leaf.second, record.row); });
    if (IsFilled(*unmapped, record.row)) CountUnmapped((*unmapped->values)[record.row].text());
    if (rows++ < options_.most_rows)
      report_.rows.push_back({"logs." + lane.source.name, file, record.line, RowAsJson(root, record.row)});
  });
}

void Trial::CountUnmapped(std::string_view json) {
  ForEachLeaf(state_->unmapped.Read(json), [&](const std::string& name, const JsonNode& /*value*/) {
    const bool room = name.size() <= kLongestName &&
                      (report_.unmapped.size() < kMostUnmapped || report_.unmapped.contains(name));
    ++report_.unmapped[room ? name : kFurtherFields];
  });
}

std::vector<TrialCell> CellsOf(const TrialRow& row) {
  std::vector<TrialCell> cells;
  JsonObjectReader reader;
  ForEachLeaf(reader.Read(row.json), [&](const std::string& name, const JsonNode& value) {
    TrialCell& cell = cells.emplace_back(name, std::string(value.text));
    if (value.kind == JsonNode::Kind::kArray) {
      cell.kind = TrialCell::Kind::kList;
    } else if (value.kind != JsonNode::Kind::kString) {
      cell.kind = TrialCell::Kind::kLiteral;
    }
  });
  return cells;
}

}  // namespace tarn::ingest
