#include "detect/events/source_shelf.h"

#include <mutex>
#include <optional>
#include <utility>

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

/// It only grows, so what is in it stays in place.
struct SourceShelf::Stock {
  ingest::SourceLibrary library;
  std::string stamp;
  std::mutex mutex;
  /// Also from before the folder last changed.
  std::map<std::string, SourcePtr> last_sound;
  std::map<std::string, Entry> entries;
  std::map<std::string, SigmaSection> sections;
  std::map<std::string, std::string> unread_sections;
  std::optional<std::set<std::string>> names;
};

bool SourceShelf::Refresh(const std::filesystem::path& folder) {
  static std::mutex mutex;
  static std::shared_ptr<Stock> latest;
  const std::string stamp = folder.string() + '\n' + ingest::StampOfFolder(folder);
  if (stock_ != nullptr && stock_->stamp == stamp) return false;
  const std::scoped_lock lock(mutex);
  if (latest == nullptr || latest->stamp != stamp) {
    const std::shared_ptr<Stock> before = std::exchange(latest, std::make_shared<Stock>());
    latest->library = ingest::SourceLibrary(folder);
    latest->stamp = stamp;
    if (before != nullptr && before->library.folder() == folder) {
      const std::scoped_lock reading(before->mutex);
      latest->last_sound = before->last_sound;
    }
  }
  stock_ = latest;
  return true;
}

const SourceShelf::Entry& SourceShelf::Load(const std::string& name) {
  const std::scoped_lock lock(stock_->mutex);
  if (const auto known = stock_->entries.find(name); known != stock_->entries.end()) return known->second;
  SourcePtr& sound = stock_->last_sound[name];
  std::string mistake;
  try {
    sound = Read(stock_->library, name);
  } catch (const Error& error) {
    // A table outlives its source's file.
    if (error.code() == ErrorCode::kUsage) {
      sound = std::make_shared<KnownSource>();
    } else {
      mistake = error.what();
    }
  }
  return stock_->entries[name] = {sound, mistake};
}

const std::set<std::string>& SourceShelf::Names() {
  const std::scoped_lock lock(stock_->mutex);
  std::optional<std::set<std::string>>& names = stock_->names;
  if (names) return *names;
  names.emplace();
  for (const std::string& name : stock_->library.Names()) {
    try {
      for (std::string& table : TablesOf(stock_->library, name)) names->insert(std::move(table));
    } catch (const Error&) {
      names->insert(name);
    }
  }
  return *names;
}

const SigmaSection& SourceShelf::SectionOf(const std::string& name) {
  const std::scoped_lock lock(stock_->mutex);
  const auto [known, added] = stock_->sections.try_emplace(name);
  if (!added) return known->second;
  std::string mistake;
  for (const ingest::SourceLibrary& library : {stock_->library, ingest::SourceLibrary()}) {
    try {
      return known->second = ReadSigmaSection(library, name);
    } catch (const Error& error) {
      if (mistake.empty()) mistake = error.what();
    }
  }
  // A table outlives its source's file.
  if (stock_->library.Names().contains(name)) stock_->unread_sections[name] = mistake;
  return known->second;
}

std::map<std::string, std::string> SourceShelf::UnreadSections() {
  const std::scoped_lock lock(stock_->mutex);
  return stock_->unread_sections;
}

}  // namespace tarn::detect
