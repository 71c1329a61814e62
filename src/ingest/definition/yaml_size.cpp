#include "ingest/definition/yaml_size.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>
#include <vector>

namespace tarn::ingest {
namespace {

using YAML::anchor_t;
using YAML::Mark;

constexpr std::size_t kPerNode = 400;
constexpr std::size_t kEndless = std::size_t{1} << 50;

class Measure final : public YAML::EventHandler {
 public:
  std::size_t size() const { return size_; }

  void OnDocumentStart(const Mark& mark) override {
    // At a token that starts no value, such as a comma, the parser gives empty documents for ever.
    if (std::exchange(start_, mark.pos) == mark.pos) throw YAML::ParserException(mark, "a stray character");
    anchored_.clear();
  }
  void OnDocumentEnd() override {}
  void OnNull(const Mark& /*mark*/, anchor_t anchor) override { Add(anchor, kPerNode); }
  /// Inside its own anchor it has no size yet, and readers bound how deep they go.
  void OnAlias(const Mark& /*mark*/, anchor_t anchor) override { Add(YAML::NullAnchor, anchored_[anchor]); }
  void OnScalar(const Mark& /*mark*/, const std::string& tag, anchor_t anchor,
                const std::string& value) override {
    Add(anchor, kPerNode + tag.size() + value.size());
  }
  void OnSequenceStart(const Mark& /*mark*/, const std::string& tag, anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Open(tag, anchor);
  }
  void OnMapStart(const Mark& /*mark*/, const std::string& tag, anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Open(tag, anchor);
  }
  void OnSequenceEnd() override { Close(); }
  void OnMapEnd() override { Close(); }

 private:
  void Add(anchor_t anchor, std::size_t size) {
    if (anchor != YAML::NullAnchor) anchored_[anchor] = size;
    size_ = std::min(size_ + size, kEndless);
  }

  void Open(const std::string& tag, anchor_t anchor) {
    open_.emplace_back(anchor, size_);
    Add(YAML::NullAnchor, kPerNode + tag.size());
  }

  void Close() {
    const auto [anchor, before] = open_.back();
    open_.pop_back();
    if (anchor != YAML::NullAnchor) anchored_[anchor] = size_ - before;
  }

  int start_ = -1;
  std::size_t size_ = 0;
  std::map<anchor_t, std::size_t> anchored_;
  /// The lists and maps that have not ended, each with the size before it.
  std::vector<std::pair<anchor_t, std::size_t>> open_;
};

}  // namespace

std::size_t MeasureYaml(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  Measure measure;
  while (parser.HandleNextDocument(measure)) {
  }
  return measure.size();
}

}  // namespace tarn::ingest
