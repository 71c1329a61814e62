#pragma once

namespace duckdb {
class ClientContext;
class LogicalOperator;
}  // namespace duckdb

namespace tarn::engine {

/// While it lives, a cast or a function that fails on a row gives NULL there in the connection's queries.
/// For the owner only: a policy or a definer's view must fail rather than show another row.
class Forgiveness {
 public:
  explicit Forgiveness(duckdb::ClientContext& context);
  ~Forgiveness();
  Forgiveness(const Forgiveness&) = delete;
  Forgiveness& operator=(const Forgiveness&) = delete;

 private:
  duckdb::ClientContext& context_;
};

/// Puts each such step of a bound plan in a TRY, if the connection has a Forgiveness.
void Forgive(duckdb::ClientContext& context, duckdb::LogicalOperator& plan);

}  // namespace tarn::engine
