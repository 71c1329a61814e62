#include "detect/events/source_shelf.h"

#include "base/error.h"
#include "ingest/definition/source_folder.h"
#include "ingest/family/family.h"
#include "ingest/mapping/mapper.h"

namespace tarn::detect {
namespace {

SourcePtr Read(const ingest::SourceLibrary& library, const std::string& name) {
  auto source = std::make_shared<KnownSource>();
  if (name.empty()) return source;
  source->definition = library.Load(name);
  source->section = ReadSigmaSection(library, name);
  const ingest::Mapper mapper(source->definition, ingest::Mapper::Scope::kAll);
  source->schema = mapper.Schema();
  source->schema.AssignFreshIds();
  source->lineages = mapper.Lineages();
  return source;
}

}  // namespace

bool SourceShelf::Refresh(const std::filesystem::path& folder) {
  std::string stamp = folder.string() + '\n' + ingest::StampOfFolder(folder);
  if (stamp == stamp_) return false;
  stamp_ = std::move(stamp);
  library_ = ingest::SourceLibrary(folder);
  entries_.merge(stale_);
  stale_ = std::exchange(entries_, {});
  sections_.clear();
  names_.reset();
  return true;
}

const SourceShelf::Entry& SourceShelf::Load(const std::string& name) {
  if (const auto known = entries_.find(name); known != entries_.end()) return known->second;
  Entry entry;
  try {
    entry.source = Read(library_, name);
  } catch (const Error& error) {
    // A table outlives its source's file.
    if (error.code() == ErrorCode::kUsage) return entries_[name] = Load("");
    entry = {stale_[name].source, error.what()};
  }
  return entries_[name] = std::move(entry);
}

const std::set<std::string>& SourceShelf::Names() {
  if (names_) return *names_;
  names_.emplace();
  for (const std::string& name : library_.Names()) {
    try {
      for (std::string& table : TablesOf(library_, name)) names_->insert(std::move(table));
    } catch (const Error&) {
      names_->insert(name);
    }
  }
  return *names_;
}

const SigmaSection& SourceShelf::SectionOf(const std::string& name) {
  const auto [known, added] = sections_.try_emplace(name);
  for (const ingest::SourceLibrary& library : {library_, ingest::SourceLibrary()}) {
    try {
      if (added) known->second = ReadSigmaSection(library, name);
      break;
    } catch (const Error&) {
      // Load() tells of the mistake.
    }
  }
  return known->second;
}

}  // namespace tarn::detect
