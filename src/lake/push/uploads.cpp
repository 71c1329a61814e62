#include "lake/push/uploads.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <ranges>

#include "base/text.h"
#include "base/uuid.h"
#include "ingest/definition/source_name.h"
#include "ingest/uploads.h"
#include "lake/auto_ingest.h"
#include "lake/guarded_ingest.h"
#include "lake/state.h"
#include "storage/descriptor.h"
#include "storage/s3_path.h"

namespace tarn::lake {
namespace {

/// Each may take `ingest.memory`.
constexpr std::size_t kIngestsAtOnce = 2;
constexpr std::ptrdiff_t kMostForEachPrincipal = 32;
constexpr Micros kLongestIdle = kMicrosPerHour / 6;
constexpr std::size_t kLongestName = 4096;

/// Audits a refusal, and leaves a success to the ingest itself.
void Check(const Lake& caller, const std::string& source, const std::vector<std::string>& paths,
           const std::function<void()>& more) {
  Lake::State& state = caller.state();
  const std::string statement =
      fmt::format("{} {}", source, paths.empty() ? "by upload" : fmt::to_string(fmt::join(paths, " ")));
  state.Act(caller.principal(), "ingest", statement.substr(0, caller.limits().sql_size),
            [&](policy::Guard& guard) {
              RequireRightToIngestAs(guard, state, source, paths);
              more();
              guard.activity().MarkEnded();
            });
}

void RequireS3Paths(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    if (!storage::IsRemote(path))
      throw Error(ErrorCode::kUsage, "the server reads only s3:// paths", Hint{"upload other files"});
    static_cast<void>(storage::S3Path(path));
  }
}

std::vector<ingest::InputFile> InputsOf(const std::vector<UploadedFile>& files,
                                        const std::shared_ptr<storage::ScratchFile>& bytes,
                                        std::int64_t size) {
  std::vector<ingest::InputFile> inputs;
  inputs.reserve(files.size());
  std::int64_t end = 0;
  for (const UploadedFile& file : files) {
    if (bytes == nullptr || file.offset < end || file.offset > size || file.size < 0 ||
        file.size > size - file.offset)
      throw Error(ErrorCode::kUsage, "the files must lie in the upload, one after the other");
    if (file.name.size() > kLongestName || file.name.find('\0') != std::string::npos)
      throw Error(ErrorCode::kUsage, "a file's name is too long, or has a NUL");
    end = file.offset + file.size;
    inputs.push_back({.location = std::string(ingest::kUploadPrefix) + file.name,
                      .size = file.size,
                      .copy = bytes,
                      .offset = file.offset});
  }
  return inputs;
}

ingest::Summary IngestNamed(const Lake& caller, const ingest::Request& request,
                            const std::vector<ingest::InputFile>& inputs) {
  std::string statement = fmt::format("{} {}", request.source, fmt::join(request.paths, " "));
  for (const ingest::InputFile& input : inputs)
    (statement += statement.ends_with(' ') ? "" : " ") += input.location;
  Lake::State& state = caller.state();
  ingest::Summary summary;
  state.Act(
      caller.principal(), "ingest", statement.substr(0, caller.limits().sql_size), [&](policy::Guard& guard) {
        summary = GuardedIngest(guard, state, request, state.config.sources.Load(request.source), inputs);
      });
  return summary;
}

void UseClientsNames(std::vector<ingest::FileNote>& notes) {
  for (ingest::FileNote& note : notes) {
    if (note.file.starts_with(ingest::kUploadPrefix)) note.file.erase(0, ingest::kUploadPrefix.size());
  }
}

}  // namespace

struct Uploads::Upload {
  Upload(std::string sender, std::string target, const std::filesystem::path& folder, Allowance& allowance)
      : principal(std::move(sender)),
        source(std::move(target)),
        bytes(std::make_shared<storage::ScratchFile>(folder)),
        space(allowance) {}

  const std::string principal;
  const std::string source;
  const std::shared_ptr<storage::ScratchFile> bytes;
  std::atomic<Micros> used = Now();
  std::mutex mutex;
  Allowance::Share space;
  std::int64_t size = 0;
};

Uploads::Uploads(const Lake& lake)
    : lake_(lake),
      space_("push.upload_space", lake.state().config.push.upload_space),
      turns_("the turns to ingest files", kIngestsAtOnce) {}

void Uploads::RequireRightTo(const Lake& caller, const std::string& source) {
  Check(caller, source, {}, [] {});
}

std::string Uploads::Begin(const Lake& caller, const std::string& source) {
  RequireRightTo(caller, source);
  Expire();
  const std::scoped_lock lock(mutex_);
  const auto own = [&](const std::shared_ptr<Upload>& upload) {
    return upload->principal == caller.principal();
  };
  if (std::ranges::count_if(std::views::values(uploads_), own) >= kMostForEachPrincipal)
    throw Overload(fmt::format("a principal may have {} uploads at once", kMostForEachPrincipal));
  auto upload = std::make_shared<Upload>(caller.principal(), source,
                                         lake_.state().config.ingest.scratch_folder, space_);
  return uploads_.emplace(NewUuid(), std::move(upload)).first->first;
}

std::shared_ptr<Uploads::Upload> Uploads::Find(const Lake& caller, const std::string& source,
                                               const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const auto found = uploads_.find(id);
  if (found == uploads_.end() || found->second->principal != caller.principal() ||
      found->second->source != source) {
    throw Error(ErrorCode::kNotFound, "there is no such upload",
                Hint{"an upload stays with the server that began it, and ends after 10 idle minutes; send "
                     "the files again"});
  }
  return found->second;
}

std::int64_t Uploads::Append(const Lake& caller, const std::string& source, const std::string& id,
                             std::int64_t offset, const Feed& feed) {
  std::int64_t end = offset;
  Expire();
  Check(caller, source, {}, [&] {
    const std::shared_ptr<Upload> upload = Find(caller, source, id);
    const std::scoped_lock lock(upload->mutex);
    if (offset != upload->size)
      throw Error(ErrorCode::kUsage, fmt::format("the upload goes on at offset {}", upload->size));
    const std::size_t most = lake_.state().config.push.upload_space;
    feed([&](std::string_view bytes) {
      const std::size_t size = static_cast<std::size_t>(end) + bytes.size();
      if (size > most) {
        const std::scoped_lock ending(mutex_);
        uploads_.erase(id);
        throw Error(ErrorCode::kLimitExceeded,
                    fmt::format("the upload is larger than push.upload_space ({})", FormatSize(most)),
                    Hint{"put the file in a bucket, and give its s3:// path"});
      }
      upload->space.Resize(std::max(size, upload->space.size()));
      storage::WriteFully(upload->bytes->descriptor(), end, bytes, "the scratch folder");
      end += std::ssize(bytes);
      upload->used = Now();
    });
    upload->size = end;
  });
  return end;
}

Uploads::Run Uploads::Prepare(const Lake& caller, FileIngest wanted) {
  const std::string& source = wanted.request.source;
  RequireS3Paths(wanted.request.paths);
  const auto turn = std::make_shared<Allowance::Share>(turns_);
  std::shared_ptr<Upload> upload;
  std::vector<ingest::InputFile> inputs;
  Check(caller, source, wanted.request.paths, [&] {
    std::int64_t size = 0;
    if (!wanted.upload.empty()) {
      upload = Find(caller, source, wanted.upload);
      const std::scoped_lock lock(upload->mutex);
      size = upload->size;
      upload->used = Now();
    }
    inputs = InputsOf(wanted.files, upload == nullptr ? nullptr : upload->bytes, size);
    turn->Resize(1);
    const std::scoped_lock lock(mutex_);
    uploads_.erase(wanted.upload);
  });

  return [caller, turn, upload, inputs = std::move(inputs),
          asked = std::move(wanted.request)](const ingest::Request& hooks) {
    ingest::Request request = asked;
    request.on_progress = hooks.on_progress;
    request.cancel = hooks.cancel;
    ingest::Summary summary = request.source == ingest::kAutoSource
                                  ? IngestRecognised(caller, request, inputs)
                                  : IngestNamed(caller, request, inputs);
    UseClientsNames(summary.unplaced);
    UseClientsNames(summary.failures);
    UseClientsNames(summary.warnings);
    return summary;
  };
}

void Uploads::Expire() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(uploads_, [](const auto& entry) { return entry.second->used < Now() - kLongestIdle; });
}

}  // namespace tarn::lake
