#include "detect/rules/sigma_detector.h"

namespace tarn::detect {
namespace {

class SigmaDetector final : public Detector {
 public:
  explicit SigmaDetector(std::vector<SigmaRule> rules) : rules_(std::move(rules)), scanner_(rules_) {}

  std::string name() const override { return "sigma"; }
  std::vector<catalog::TableName> Tables(query::StatementContext& context) override {
    return scanner_.Tables(context);
  }
  std::vector<RuleStanding> Check(query::StatementContext& context) override {
    return scanner_.Check(context);
  }

  void Backtest(query::StatementContext& context, const TimeRange& range, const MatchSink& sink) override {
    for (const catalog::TableName& table : Tables(context)) Scan(context, {table, range}, sink);
  }

  void Advance(query::StatementContext& context, Pass& pass, const MatchSink& sink) override {
    for (const Arrival& arrival : pass.arrivals) {
      if (!arrival.added.tasks.empty()) Scan(context, {arrival.name, {}, &arrival.added}, sink);
    }
  }

 private:
  void Scan(query::StatementContext& context, const Rows& rows, const MatchSink& sink) {
    scanner_.Scan(context, rows,
                  [&](std::size_t rule, Event event) { sink({rules_[rule].rule, std::move(event)}); });
  }

  std::vector<SigmaRule> rules_;
  SigmaScanner scanner_;
};

}  // namespace

std::unique_ptr<Detector> NewSigmaDetector(std::vector<SigmaRule> rules) {
  return std::make_unique<SigmaDetector>(std::move(rules));
}

}  // namespace tarn::detect
