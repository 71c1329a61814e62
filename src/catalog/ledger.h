#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tarn::catalog {

/// Says that a table has taken every record in the first `length` bytes of some content.
/// Lengths and hashes are of the bytes after decompression.
struct LedgerMark {
  std::string head;  ///< Hash of the content up to the end of its first record; finds the marks.
  std::int64_t length = 0;
  std::string digest;  ///< Hash of all `length` bytes.
  /// The last record had no terminator and was stored, so what follows may be the rest of it.
  bool open_ended = false;
  std::string file;  ///< The name that it had, for people.
  /// Records larger than this were refused, and are taken when the limit has been raised.
  std::int64_t record_limit = 0;
};

/// One input that a commit records.
struct LedgerEntry {
  LedgerMark mark;
  /// How many committed marks had this head when the input was read. Another count at commit means that
  /// another process has taken the same content since.
  std::int64_t marks_seen = 0;
};

/// An object whose whole content a table has taken, so that it need not be downloaded to be skipped.
struct SeenObject {
  std::string location;
  std::int64_t size = 0;
  std::int64_t modified = 0;
};

/// How far a table has taken a stream, or that it has taken the request with some idempotency key.
struct Checkpoint {
  std::string key;
  /// What FindCheckpoint() gave. Anything else at commit means that another process was first.
  std::optional<std::string> expected;
  std::string value;
};

/// Events that a table took in. A lag is the time of their commit less an event's own, in microseconds.
struct Arrival {
  std::string table_uuid;
  std::int64_t time = 0;
  std::int64_t events = 0;
  std::int64_t least_lag = 0;
  std::int64_t greatest_lag = 0;
};

struct LedgerUpdate {
  std::string table_uuid;
  std::vector<LedgerEntry> entries;
  std::vector<SeenObject> objects;
  /// Catalog::CountRollbacks() before any mark was read. After a further rollback, what was skipped as taken
  /// may no longer be, so the update is refused.
  std::optional<std::int64_t> rollbacks_seen;
  std::vector<Checkpoint> checkpoints;
  /// Of any of the commit's tables. They only go along: no commit is made, or refused, for their sake.
  std::vector<Arrival> arrivals;

  bool empty() const { return entries.empty() && objects.empty() && checkpoints.empty(); }
};

}  // namespace tarn::catalog
