#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "ingest/input/input_reader.h"
#include "ingest/pipeline/job.h"
#include "ingest/pipeline/quarantine.h"
#include "ingest/pipeline/router.h"
#include "ingest/pipeline/shuffle.h"
#include "ingest/pipeline/table_output.h"

namespace tarn::ingest {

class FileArchive;

/// What a run has learnt of its inputs, which outlasts a round that is done again.
struct Damage {
  std::map<std::size_t, std::string> failures;  ///< By input.
  /// Set once a file has failed after some of it was written, so that this happens at most once.
  bool check_files_first = false;
};

/// Takes whole inputs, from one on, up to one commit. Every thread does whichever is most pressing of
/// writing, spilling and reading, so there are no queues to fill and no stage to wait for.
class Round {
 public:
  Round(const Job& job, std::size_t first_input, Damage& damage);
  ~Round();
  Round(const Round&) = delete;
  Round& operator=(const Round&) = delete;

  /// Commits and returns true; or returns false, having left nothing behind, if the round must be done
  /// again: a file failed midway, another process took one of its inputs, or its lease was lost. `report` is
  /// called on this thread.
  bool Run(const std::function<void(const Progress&)>& report);

  /// The first input that this round did not take.
  std::size_t next_input() const { return next_input_; }
  const Progress& progress() const { return progress_; }
  /// Without the failed files, which are in Damage.
  const Summary& summary() const { return summary_; }

 private:
  struct OpenInput;
  struct Tools;
  using Lock = std::unique_lock<std::mutex>;

  void Work();
  bool DoNext(Lock& lock, Tools& tools);
  bool MayOpenInput() const;
  std::shared_ptr<OpenInput> Open(std::size_t index);
  std::unique_ptr<ByteStream> Reopen(const std::string& file);
  void ReadChunk(Lock& lock, Tools& tools, const std::shared_ptr<OpenInput>& input);
  void Fail(OpenInput& input, const std::string& cause);
  void Close(OpenInput& input);
  void Spill(Lock& lock, const std::vector<Shuffle::Load>& loads);
  void WriteRowGroup(Lock& lock, Tools& tools, Shuffle::Load load);
  void Stop(std::exception_ptr error);
  bool Commit();

  const Job& job_;
  Damage& damage_;
  const std::unique_ptr<catalog::Lease> lease_;
  InputOpener opener_;
  PendingLedger ledger_;
  const SuppressedRecords suppressed_;
  std::unique_ptr<Deduplicator> dedupe_;
  std::unique_ptr<FileArchive> archive_;
  TableOutput output_;
  Quarantine quarantine_;

  std::mutex mutex_;
  std::condition_variable changed_;
  Shuffle shuffle_;
  std::unique_ptr<storage::ScratchFile> spill_;
  std::size_t first_input_;
  std::size_t next_input_;
  std::deque<std::shared_ptr<OpenInput>> idle_inputs_;
  int feeding_ = 0;  ///< Open inputs and spills under way, which will still add to the shuffle.
  std::size_t workers_ = 0;
  bool stopped_ = false;
  std::exception_ptr error_;
  Progress progress_;
  Summary summary_;
  /// Of the files that are whole once all input is read. Last, so that it ends before what it uses.
  std::future<void> finishing_;
};

}  // namespace tarn::ingest
