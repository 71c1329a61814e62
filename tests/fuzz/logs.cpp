// A line with the name of a built-in source, and then its logs.
#include <map>

#include "fuzz/fuzz.h"
#include "ingest/definition/source_library.h"
#include "ingest/trial/dry_run.h"

namespace tarn::ingest {
namespace {

class TextStream final : public ByteStream {
 public:
  explicit TextStream(std::string_view text) : rest_(text) {}

  std::size_t Read(std::span<char> into) override {
    const std::size_t size = rest_.copy(into.data(), into.size());
    rest_.remove_prefix(size);
    return size;
  }
  std::int64_t position() const override { return 0; }
  bool encoded() const override { return false; }

 private:
  std::string_view rest_;
};

struct Source {
  explicit Source(const std::string& name)
      : definition(SourceLibrary().Load(name)),
        times(definition, Limits(), Mapper::Scope::kTimeOnly),
        columns(definition, Limits(), Mapper::Scope::kAll) {}

  SourceDefinition definition;
  DryRun times;
  DryRun columns;
  int uses = 0;
};

void Try(std::string_view input) {
  // A source remembers the headers that it has met, up to a limit.
  constexpr int kMostUses = 500;
  static const std::set<std::string> kNames = SourceLibrary().Names();
  static std::map<std::string, Source> sources;
  const std::string name(fuzz::TakeUntil(input, '\n'));
  if (!kNames.contains(name)) return;
  if (sources.contains(name) && ++sources.at(name).uses > kMostUses) sources.erase(name);
  Source& source = sources.try_emplace(name, name).first->second;
  for (DryRun* run : {&source.times, &source.columns}) {
    TextStream content(input);
    // Small chunks put records across the ends of windows.
    run->Read(content, {.chunk = run == &source.times ? 64U : 4096U}, [&](const DryRun::Record& record) {
      fuzz::Require(record.offset <= std::ssize(input), "a record lies past the input");
      fuzz::Require(record.fate != DryRun::Fate::kRefused || !record.reason.empty(),
                    "a refusal has no reason");
    });
  }
}

}  // namespace
}  // namespace tarn::ingest

void tarn::fuzz::Try(std::string_view input) { ingest::Try(input); }
