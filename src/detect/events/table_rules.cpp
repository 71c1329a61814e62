#include "detect/events/table_rules.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "catalog/ocsf.h"
#include "ingest/decode/json_text.h"
#include "ingest/definition/source_name.h"
#include "query/ocsf/classes.h"

namespace tarn::detect {
namespace {

using Dialect = RuleFields::Dialect;

const query::ocsf::ClassView* ClassOf(const LogSource& logsource) {
  if (logsource.product != "ocsf") return nullptr;
  return query::ocsf::FindView(
      {catalog::kOcsfDatabase, logsource.category.empty() ? "events" : logsource.category});
}

/// Whether a rule's YAML seems to have this text as one of its values.
bool HasValue(const std::string& yaml, const std::string& text) {
  const auto has = [&](const std::string& written) { return yaml.find(written) != std::string::npos; };
  return has("'" + text + "'") || has('"' + text + '"') ||
         (text.size() > 1 && text != "null" && (has(": " + text + "\n") || has("- " + text + "\n")));
}

/// Several are a JSON array.
std::string Joined(const RecordReader::Texts& texts) {
  if (texts.size() == 1) return std::string(texts[0]);
  std::string json;
  for (const std::string_view text : texts) ingest::AppendJsonString(text, json += json.empty() ? '[' : ',');
  return json + ']';
}

}  // namespace

// A family's name stands for its members.
bool NamesSource(const LogSource& logsource, const std::string& name) {
  const std::string service = ingest::NormalSourceName(logsource.service);
  return service.empty() || name == service || name.starts_with(service + "_");
}

bool NamesClass(const LogSource& logsource) { return ClassOf(logsource) != nullptr; }

class TableRules::Events final : public sigma::EventBatch {
 public:
  Events(TableRules& rules, Batch& batch) : fields_(rules.fields_), batch_(batch) {
    for (const std::string& key : rules.matcher_->fields()) read_.push_back({rules.meanings_.at(key)});
  }

  std::size_t size() const override { return batch_.size(); }

  sigma::FieldValues Get(std::size_t row, std::size_t field) override {
    MoveTo(row);
    Read& read = read_[field];
    if (std::exchange(read.row, row) != row) {
      read.texts.clear();
      read.exists = fields_.Read(*read.field, read.texts);
    }
    return {read.texts, read.exists};
  }

  std::optional<sigma::FieldValues> GetSuperset(std::size_t row, std::size_t field) override {
    if (!read_[field].field->keywords || !read_[field].field->places.empty()) return std::nullopt;
    MoveTo(row);
    superset_.clear();
    fields_.ReadEverythingAndMore(superset_);
    return sigma::FieldValues{superset_, true};
  }

  void MoveTo(std::size_t row) {
    if (std::exchange(row_, row) == row) return;
    batch_.MoveTo(row);
    fields_.Begin(batch_);
  }

 private:
  static constexpr std::size_t kNoRow = ~std::size_t{0};

  struct Read {
    const RuleField* field;
    std::size_t row = kNoRow;
    RecordReader::Texts texts;
    bool exists = false;
  };

  RuleFields& fields_;
  Batch& batch_;
  std::size_t row_ = kNoRow;
  std::vector<Read> read_;
  RecordReader::Texts superset_;
};

TableRules::TableRules(const std::vector<SigmaRule>& rules, const catalog::TableName& name,
                       const iceberg::TableMetadata& table, SourcePtr source, policy::Sight sight)
    : name_(name),
      source_name_(table.Property("tarn.source", "")),
      classes_(table.Property(catalog::kClassesProperty, catalog::kAnyClass)),
      source_(std::move(source)),
      fields_(source_, table, std::move(sight)),
      time_(fields_.columns().Find("ts").cell),
      uid_(fields_.columns().Find("metadata.uid").cell) {
  const bool timed = time_ != kNoCell && columns()[time_].kind == Cell::Kind::kTime;
  for (std::size_t place = 0; place < rules.size(); ++place) {
    const std::vector<Offer> offers = OffersFor(rules[place].logsource);
    if (offers.empty()) continue;
    Fit& fit = fits_.emplace_back(Fit{.rule = place});
    if (!timed) {
      fit.reasons = {"it has no column with ts"};
      continue;
    }
    std::vector<sigma::Condition> ways;
    for (const Offer& offer : offers) Add(rules[place], offer, fit, ways);
    if (ways.empty()) continue;
    fit.condition = ways.size() == 1 ? ways[0] : sigma::AnyOf(std::move(ways));
    fit.reasons.insert(fields_.mistakes().begin(), fields_.mistakes().end());
    fit.cells.insert(time_);
    if (uid_ != kNoCell) fit.cells.insert(uid_);
    auto use = std::make_shared<TableUse>(TableUse{.name = name.ToString(), .uuid = table.uuid});
    for (const CellId cell : fit.cells)
      use->field_ids.insert(columns()[cell].field_ids.begin(), columns()[cell].field_ids.end());
    fit.use = std::move(use);
    cells_.merge(fit.cells);
  }
  for (const Fit& fit : fits_) {
    if (fit.condition != nullptr) running_.push_back(&fit);
  }
}

std::vector<TableRules::Offer> TableRules::OffersFor(const LogSource& logsource) {
  const bool named = NamesSource(logsource, source_name_) || NamesSource(logsource, name_.table);
  if (logsource.product == "tarn") return named ? std::vector<Offer>{{Dialect::kTarn}} : std::vector<Offer>();
  if (const query::ocsf::ClassView* view = ClassOf(logsource)) {
    if (!named || source_name_.empty() || columns().schema().FindByPath("class_uid") == nullptr) return {};
    if (!view->class_uid) return {{Dialect::kOcsf}};
    if (classes_ != catalog::kAnyClass && !classes_.empty() &&
        fmt::format(",{},", classes_).find(fmt::format(",{},", *view->class_uid)) == std::string::npos)
      return {};
    sigma::Condition& test = class_tests_[*view->class_uid];
    if (test == nullptr)
      test = sigma::ParseSearch(YAML::Load(fmt::format("$class_uid: {}", *view->class_uid)));
    return {{Dialect::kOcsf, nullptr, test}};
  }
  std::vector<Offer> offers;
  for (const auto& [served, where] : source_->section.WaysTo(logsource))
    offers.push_back({Dialect::kVendor, served, where});
  return offers;
}

void TableRules::Add(const SigmaRule& rule, const Offer& offer, Fit& fit,
                     std::vector<sigma::Condition>& ways) {
  std::set<std::string> obstacles;
  std::set<std::string> limits;
  std::set<std::string> lacking;
  std::set<CellId> cells;
  const auto need = [&](const std::string& name, const Served* served) -> const RuleField& {
    const RuleField& field = fields_.Find(name, offer.dialect, served);
    if (!field.obstacle.empty()) obstacles.insert(field.obstacle);
    limits.insert(field.limits.begin(), field.limits.end());
    cells.insert(field.cells.begin(), field.cells.end());
    return field;
  };
  if (offer.where != nullptr) {
    for (const std::string& name : FieldsOf(offer.where)) {
      if (need(name, nullptr).lacking()) obstacles.insert(fmt::format("it has no field {}", name));
    }
  }
  std::vector<std::pair<std::string, const RuleField*>> shown;
  for (const std::string& name : FieldsOf(rule.condition)) {
    const RuleField& field = need(name, offer.served);
    if (field.lacking()) lacking.insert(name);
    for (const std::string& marker : field.markers) {
      if (HasValue(rule.rule->text, marker))
        limits.insert(fmt::format("its source stores '{}' in {} as no value", marker, name));
    }
    if (!field.keywords) shown.emplace_back(name, &field);
  }
  if (!lacking.empty()) {
    (CanHoldWithout(rule.condition, lacking) ? limits : obstacles)
        .insert(fmt::format("it has no field {}", fmt::join(lacking, " or ")));
  }
  if (!obstacles.empty()) return fit.reasons.merge(obstacles);

  for (const std::string& name : rule.rule->carried_fields) {
    const RuleField& field = fields_.Find(name, offer.dialect, offer.served);
    if (field.lacking()) limits.insert(fmt::format("it has no field {}", name));
    if (!field.obstacle.empty()) limits.insert(field.obstacle);
    cells.insert(field.cells.begin(), field.cells.end());
    shown.emplace_back(name, &field);
  }
  fit.reasons.merge(limits);
  fit.cells.merge(cells);
  std::ranges::move(shown, std::back_inserter(fit.fields));
  ways.push_back(Bound(rule.condition, offer.dialect, offer.served));
  if (offer.where == nullptr) return;
  sigma::Condition& guard = guards_[offer.where];
  if (guard == nullptr) guard = Bound(offer.where, offer.dialect, nullptr);
  ways.back() = sigma::AllOf({guard, ways.back()});
}

sigma::Condition TableRules::Bound(const sigma::Condition& condition, Dialect dialect, const Served* served) {
  return Renamed(condition, [&](const std::string& name) {
    const RuleField& field = fields_.Find(name, dialect, served);
    const auto [key, added] = keys_.try_emplace(&field, name);
    if (added && !meanings_.emplace(name, &field).second)
      meanings_[key->second = fmt::format("{}\n{}", name, keys_.size())] = &field;
    return key->second;
  });
}

void TableRules::Match(Batch& batch, const std::function<void(std::size_t rule, Event event)>& visit) {
  if (!matcher_) {
    std::vector<sigma::Condition> conditions;
    conditions.reserve(running_.size());
    for (const Fit* fit : running_) conditions.push_back(fit->condition);
    matcher_.emplace(conditions);
  }
  Events events(*this, batch);
  for (const sigma::Hit& hit : matcher_->Run(events)) {
    events.MoveTo(hit.row);
    const Fit& fit = *running_[hit.condition];
    if (!batch.Get(time_).null()) visit(fit.rule, EventOf(fit, batch));
  }
}

Event TableRules::EventOf(const Fit& fit, const StoredRow& row) {
  Event event{.table = fit.use, .ts = row.Get(time_).integer};
  if (uid_ != kNoCell && row.Get(uid_).textual()) event.uid = row.Get(uid_).text();
  RecordReader::Texts texts;
  for (const auto& [name, field] : fit.fields) {
    texts.clear();
    if (std::ranges::count(event.fields, name, &EventField::name) == 0) fields_.Read(*field, texts);
    if (field->any) texts.erase(std::ranges::unique(texts).begin(), texts.end());
    if (!texts.empty())
      event.fields.push_back({name, texts.size() == 1 ? fields_.SqlOf(*field, texts[0]) : "", Joined(texts)});
  }
  return event;
}

}  // namespace tarn::detect
