#include "ingest/definition/yaml_file.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <map>
#include <sstream>
#include <utility>
#include <vector>

#include "base/characters.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "storage/object_store.h"

namespace tarn::ingest {
namespace {

constexpr std::size_t kLargestFile = kMiB;
constexpr std::size_t kLargestExpanded = 4 * kMiB;
constexpr std::size_t kBytesOfNode = 16;
constexpr std::size_t kDeepest = 32;

/// Measures a document as its aliases would expand it, before anything walks it.
class Gauge final : public YAML::EventHandler {
 public:
  Gauge(const SourceDefinition& source, int lines_before) : source_(source), lines_before_(lines_before) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a token that starts no value, such as a comma, the parser gives empty documents for ever.
    if (std::exchange(start_, mark.pos) == mark.pos) throw YAML::ParserException(mark, "a stray character");
    ++documents_;
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (documents_ == 1) Add(mark, anchors_[anchor] = {kBytesOfNode, 0});
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    Add(mark, anchors_[anchor] = {kBytesOfNode + value.size(), 0});
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchors_.contains(anchor)) Refuse(mark, "this alias is inside what it stands for", "remove it");
    Add(mark, anchors_.at(anchor));
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Open(mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Open(mark, anchor);
  }
  void OnSequenceEnd() override { Close(); }
  void OnMapEnd() override { Close(); }

 private:
  struct Extent {
    std::size_t bytes = 0;
    std::size_t depth = 0;
  };
  struct Opened {
    YAML::anchor_t anchor;
    std::size_t bytes_before;
    std::size_t depth = 1;
  };

  void Open(const YAML::Mark& mark, YAML::anchor_t anchor) {
    open_.push_back({anchor, bytes_});
    Add(mark, {kBytesOfNode, 0});
  }

  void Close() {
    const Opened closed = open_.back();
    open_.pop_back();
    anchors_[closed.anchor] = {bytes_ - closed.bytes_before, closed.depth};
    if (!open_.empty()) open_.back().depth = std::max(open_.back().depth, closed.depth + 1);
  }

  void Add(const YAML::Mark& mark, Extent extent) {
    if (documents_ > 1)
      Refuse(mark, "a second document starts here", "remove the '---', or use another file");
    bytes_ += extent.bytes;
    if (bytes_ > kLargestExpanded)
      Refuse(mark, "with its aliases expanded, the file is too large",
             "name a shared value under fields instead");
    if (open_.size() + extent.depth > kDeepest)
      Refuse(mark, fmt::format("this nests deeper than {} levels", kDeepest),
             "name a part of it under fields");
    if (!open_.empty()) open_.back().depth = std::max(open_.back().depth, extent.depth + 1);
  }

  [[noreturn]] void Refuse(const YAML::Mark& mark, const std::string& cause, const std::string& hint) const {
    source_.Refuse(lines_before_ + mark.line + 1, cause, hint);
  }

  const SourceDefinition& source_;
  int lines_before_;
  int documents_ = 0;
  int start_ = -1;
  std::size_t bytes_ = 0;
  std::vector<Opened> open_;
  std::map<YAML::anchor_t, Extent> anchors_;
};

std::string SyntaxHint(const std::string& yaml, const YAML::Exception& error) {
  if (error.msg.starts_with(YAML::ErrorMsg::INVALID_ESCAPE))
    return "put a text that has backslashes in 'single quotes'";
  if (yaml.find("\n\t") != std::string::npos) return "indent with spaces, not tabs";
  return "check the indentation and the brackets here and above, and put a text in quotes if it has one of "
         ": # , { [ or starts with * % @ &";
}

bool IsPlain(std::string_view text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '-' || c == '/';
  };
  return !text.empty() && text[0] != '-' && text[0] != '.' && std::ranges::all_of(text, plain) &&
         !EqualsIgnoreCase(text, "null");
}

}  // namespace

std::string ShownName(const std::filesystem::path& file) {
  return file.parent_path().filename() / file.filename();
}

DefinitionText ReadYamlFile(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  if (!in || error)
    throw Error(ErrorCode::kInvalidConfig, "cannot read " + ShownName(file), Hint{"check its permissions"});
  if (size > kLargestFile) {
    throw Error(ErrorCode::kInvalidConfig,
                fmt::format("{}:1: the file is larger than {}", ShownName(file), FormatSize(kLargestFile)),
                Hint{"keep long lists in lookup tables, and samples in files of their own"});
  }
  return {ShownName(file), (std::ostringstream() << in.rdbuf()).str(), file.parent_path()};
}

void WriteYamlFile(const std::filesystem::path& file, std::string_view yaml) {
  storage::OpenObjectStore()->Write(std::filesystem::absolute(file), yaml);
}

void ParseYamlFile(const DefinitionText& text, SourceDefinition& source,
                   const std::function<void(const YAML::Node&)>& parse) {
  const int lines_before = source.lines;
  const int lines = static_cast<int>(std::ranges::count(text.yaml, '\n')) + 2;
  source.files.push_back({text.file, text.folder, lines_before});
  source.lines += lines;
  const auto line = [&](const YAML::Exception& error) {
    return lines_before + std::clamp(error.mark.line + 1, 1, lines);
  };
  try {
    if (!text.folder.empty()) {
      std::istringstream in(text.yaml);
      Gauge gauge(source, lines_before);
      for (YAML::Parser parser(in); parser.HandleNextDocument(gauge);) {
      }
    }
    parse(YAML::Load(text.yaml));
  } catch (const YAML::ParserException& error) {
    source.Refuse(line(error), "this is not valid YAML: " + error.msg, SyntaxHint(text.yaml, error));
  } catch (const YAML::TypedBadConversion<bool>& error) {
    source.Refuse(line(error), "expected true or false");
  } catch (const YAML::BadConversion& error) {
    source.Refuse(line(error), "expected a whole number");
  } catch (const YAML::Exception& error) {
    source.Refuse(line(error), "this is not of the form that its key takes");
  }
}

std::string YamlText(std::string_view text) {
  if (IsPlain(text)) return std::string(text);
  std::string single = "'";
  std::string escaped = "\"";
  bool controls = false;
  for (Character c; !text.empty(); text.remove_prefix(c.length)) {
    c = FirstCharacter(text);
    const std::string_view bytes = text.substr(0, c.length);
    const bool control = c.valid && (IsControl(c.code) || c.code == 0xFEFF);
    controls = controls || control;
    (single += bytes) += c.code == '\'' ? "'" : "";
    if (c.code == '\t' || c.code == '\n' || c.code == '\r') {
      escaped += fmt::format("{:?}", bytes).substr(1, 2);
    } else if (control) {
      escaped += fmt::format("\\u{:04X}", static_cast<std::uint32_t>(c.code));
    } else {
      (escaped += c.code == '"' || c.code == '\\' ? "\\" : "") += bytes;
    }
  }
  return controls ? escaped + '"' : single + '\'';
}

}  // namespace tarn::ingest
