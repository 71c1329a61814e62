#include "ingest/enrich/lookup_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "ingest/enrich/network.h"
#include "ingest/mapping/conversions.h"

namespace tarn::ingest {
namespace {

using By = LookupSpec::By;

constexpr std::int64_t kMostNotes = 10;
/// What the hash table and the line's number take, about.
constexpr std::size_t kBytesPerKey = 72;

class NetworkKey {
 public:
  explicit NetworkKey(const Network& network) {
    std::ranges::copy(network.first.bytes, bytes_.begin());
    bytes_.back() = static_cast<char>(network.bits);
  }
  std::string_view text() const { return {bytes_.data(), bytes_.size()}; }

 private:
  std::array<char, sizeof(Address::bytes) + 1> bytes_{};
};

/// The text, or another spelling of it in `spare`.
std::string_view ExactKey(std::string_view text, By by, std::string& spare) {
  if (text.find(':') != std::string_view::npos) {
    if (const std::optional<Address> address = Address::Parse(text)) return spare = address->ToString();
  }
  if (by == By::kIgnoreCase) return spare = ToLower(text);
  return text;
}

}  // namespace

LookupTable::LookupTable(LookupSpec spec) : spec_(std::move(spec)) {
  for (const FilledColumn& column : spec_.columns)
    constants_.push_back(column.constant ? Keep(Value::Of(column.text, 0), column.type) : Value());
  ReadLookupRows(spec_, *this);
  if (rows_.empty() && faults_ > 0) {
    throw Error(ErrorCode::kInvalidConfig, "none of its rows can be used; " + notes.front(),
                Hint{"check the entry's key, by and format, and records if the rows are inside an object"});
  }
  if (rows_.empty()) notes.emplace_back("it has no rows");
  if (faults_ > kMostNotes) notes.push_back("and " + Counted(faults_ - kMostNotes, "more fault"));
}

const Value* LookupTable::Find(std::string_view value) const {
  if (std::string spare; spec_.by != By::kCidr) return RowOf(ExactKey(value, spec_.by, spare));
  const std::optional<Address> address = Address::Parse(value);
  if (!address) return nullptr;
  for (const int bits : address->ipv4() ? ipv4_bits_ : ipv6_bits_) {
    if (const Value* row = RowOf(NetworkKey({address->Masked(bits), bits}).text())) return row;
  }
  return nullptr;
}

const Value* LookupTable::RowOf(std::string_view key) const {
  const auto found = rows_.find(key);
  return found == rows_.end() ? nullptr : &cells_[found->second * (spec_.columns.size() + 1)];
}

void LookupTable::Take(const LookupRow& row) {
  lines_.push_back(row.line);
  bool used = false;
  for (const std::string_view key : row.keys) used = AddKey(key, row.line) || used;
  if (!used) return lines_.pop_back();
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    const FilledColumn& column = spec_.columns[i];
    cells_.push_back(column.constant ? constants_[i] : Keep(row.cells[i], column.type));
    if (cells_.back().null() && !row.cells[i].null())
      Note(row.line, fmt::format("its {:?} is not of the column's type, and counts as empty", column.text));
  }
  cells_.push_back(Value::Of(texts_.Copy(row.json), 0));
  Spend(((row.cells.size() + 1) * sizeof(Value)) + row.json.size());
}

bool LookupTable::AddKey(std::string_view text, std::int64_t line) {
  std::string spare;
  if (spec_.by != By::kCidr) {
    text = ExactKey(text, spec_.by, spare);
  } else if (const std::optional<Network> network = Network::Parse(text)) {
    (network->first.ipv4() ? ipv4_bits_ : ipv6_bits_).insert(network->bits);
    text = spare = NetworkKey(*network).text();
  } else {
    LeaveOut(line, "its key is no address or network");
    return false;
  }
  if (const auto earlier = rows_.find(text); earlier != rows_.end()) {
    LeaveOut(line, fmt::format("it has the same key as line {}", lines_[earlier->second]));
    return false;
  }
  Spend(text.size() + kBytesPerKey);
  rows_.emplace(texts_.Copy(text), lines_.size() - 1);
  return true;
}

Value LookupTable::Keep(Value cell, ValueType type) {
  if (cell.null()) return cell;
  scratch_.Clear();
  // Conversions may read past the end of a text.
  const Value padded = Value::Of(scratch_.Copy(cell.text()), 0, cell.kind());
  Value converted;
  Convert(&padded, 1, type, scratch_, &converted);
  // A log's time is never only a date, but a table's often is.
  if (converted.null() && (type == ValueType::kTimestamp || type == ValueType::kEpochMs)) {
    const Value midnight = Value::Of(scratch_.Copy(fmt::format("{}T00:00:00Z", cell.text())), 0);
    Convert(&midnight, 1, type, scratch_, &converted);
  }
  if (!converted.textual()) return converted;
  Spend(converted.text().size());
  return Value::Of(texts_.Copy(converted.text()), 0);
}

void LookupTable::Note(std::int64_t line, const std::string& cause) {
  if (++faults_ <= kMostNotes) notes.push_back(line == 0 ? cause : fmt::format("line {}: {}", line, cause));
}

void LookupTable::LeaveOut(std::int64_t line, std::string_view cause) {
  Note(0, fmt::format("line {} is left out: {}", line, cause));
}

void LookupTable::Spend(std::size_t bytes) {
  spent_ += bytes;
  if (spent_ > spec_.max_size) throw TooLarge(spec_);
}

}  // namespace tarn::ingest
