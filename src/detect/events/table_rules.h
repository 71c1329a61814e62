#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "detect/events/rule_fields.h"
#include "detect/events/sigma_scanner.h"
#include "detect/sigma/matcher.h"

namespace tarn::detect {

/// Whether `product: tarn` with this log source means the source or table of this name.
bool NamesSource(const LogSource& logsource, const std::string& name);
/// Whether it is `product: ocsf`, with a class that there is.
bool NamesClass(const LogSource& logsource);

/// A set of rules as it bears on one table, for one caller.
class TableRules {
 public:
  /// A rule whose log source the table serves.
  struct Fit {
    std::size_t rule = 0;
    /// Null if it cannot run.
    sigma::Condition condition;
    /// Why not, or what limits it.
    std::set<std::string> reasons;
    /// Those that it tests or carries. A name may come again, with another meaning.
    std::vector<std::pair<std::string, const RuleField*>> fields;
    std::set<CellId> cells;
    TableUsePtr use;
  };

  /// `rules` must outlive it.
  TableRules(const std::vector<SigmaRule>& rules, const catalog::TableName& name,
             const iceberg::TableMetadata& table, SourcePtr source, policy::Sight sight);

  /// In the order of the rules.
  const std::vector<Fit>& fits() const { return fits_; }
  bool any_runs() const { return !running_.empty(); }
  /// What a scan must select.
  const std::set<CellId>& cells() const { return cells_; }
  const TableColumns& columns() { return fields_.columns(); }

  class Batch : public StoredRow {
   public:
    virtual std::size_t size() const = 0;
    /// Get() is of this row from now on.
    void MoveTo(std::size_t row) { row_ = row; }
  };

  /// The rules are compiled for the first batch.
  void Match(Batch& batch, const std::function<void(std::size_t rule, Event event)>& visit);

 private:
  class Events;

  /// One way in which the table serves a log source.
  struct Offer {
    RuleFields::Dialect dialect;
    const Served* served = nullptr;
    sigma::Condition where;
  };

  std::vector<Offer> OffersFor(const LogSource& logsource);
  void Add(const SigmaRule& rule, const Offer& offer, Fit& fit, std::vector<sigma::Condition>& ways);
  /// With each name replaced by that of its meaning.
  sigma::Condition Bound(const sigma::Condition& condition, RuleFields::Dialect dialect,
                         const Served* served);
  Event EventOf(const Fit& fit, const StoredRow& row);

  catalog::TableName name_;
  std::string source_name_;
  std::string classes_;
  SourcePtr source_;
  RuleFields fields_;
  CellId time_;
  CellId uid_;
  std::vector<Fit> fits_;
  std::vector<const Fit*> running_;
  std::set<CellId> cells_;
  std::map<std::string, const RuleField*> meanings_;
  std::map<const RuleField*, std::string> keys_;
  /// By the test as it was written. The matcher evaluates equal pointers once.
  std::map<sigma::Condition, sigma::Condition> guards_;
  std::map<int, sigma::Condition> class_tests_;
  std::optional<sigma::Matcher> matcher_;
};

}  // namespace tarn::detect
