#include "server/push/receiver.h"

#include <algorithm>
#include <charconv>
#include <thread>

#include "base/log.h"
#include "base/text.h"
#include "server/ingest_metrics.h"

namespace tarn::server {
namespace {

constexpr Metric kMemory{"tarn_push_memory_bytes", Metric::Kind::kGauge,
                         "How much of push.memory requests hold."};
constexpr std::size_t kLongestKey = 255;

double SecondsSince(Micros time) {
  return static_cast<double>(std::max<Micros>(Now() - time, 0)) / kMicrosPerSecond;
}

/// The first bytes say how a body is compressed, so the header matters only where they would not.
void RequireKnownEncoding(const Call& call) {
  const std::string encoding = ToLower(call.Header("content-encoding").value_or(""));
  for (const char* known : {"", "identity", "gzip", "x-gzip", "zstd"}) {
    if (encoding == known) return;
  }
  throw HttpError({415,
                   "UNSUPPORTED",
                   "the body's Content-Encoding is unknown",
                   "send gzip, zstd or plain text",
                   {{"accept-encoding", "gzip, zstd"}}});
}

}  // namespace

Receiver::Arrival::Arrival(Receiver& receiver, std::string source, std::string input, Micros time)
    : receiver_(receiver), source_(std::move(source)), input_(std::move(input)), time_(time) {
  const std::scoped_lock lock(receiver_.mutex_);
  times_ = &receiver_.arrivals_[Labels{{"source", source_}, {"input", input_}}];
  place_ = times_->insert(time);
}

Receiver::Arrival::~Arrival() {
  const std::scoped_lock lock(receiver_.mutex_);
  times_->erase(place_);
}

ingest::Summary Receiver::Arrival::Store(lake::Inbox::Sender& sender, const ingest::Parcel& parcel,
                                         const CancelToken& cancel) const {
  Metrics& metrics = receiver_.context_.metrics;
  try {
    ingest::Summary summary = sender.Store(source_, parcel, cancel);
    RecordIngest(metrics, source_, input_, summary, SecondsSince(time_));
    return summary;
  } catch (const std::exception&) {
    metrics.Record(kIngestFailures, {{"source", source_}, {"input", input_}});
    throw;
  }
}

void Receiver::Arrival::StoreInTheEnd(const ingest::Parcel& parcel, const CancelToken& cancel) const {
  for (int failures = 1;; ++failures) {
    try {
      return receiver_.inbox().Receive(receiver_.context_.lake, input_,
                                       [&](lake::Inbox::Sender& sender) { Store(sender, parcel, cancel); });
    } catch (const std::exception& failure) {
      const auto* error = dynamic_cast<const Error*>(&failure);
      if (error != nullptr && error->code() == ErrorCode::kCommitConflict) throw;
      cancel.ThrowIfCancelled();
      Log(LogLevel::kError, "cannot store pushed logs yet",
          {{"source", source_}, {"input", input_}, {"cause", failure.what()}});
    }
    BackOff(failures, cancel);
  }
}

void Receiver::Start() { inbox_.emplace(context_.lake).Start(); }

void Receiver::Drain() {
  if (inbox_) inbox_->Hurry();
}

void Receiver::Stop() {
  if (inbox_) inbox_->Stop();
}

void Receiver::Measure() {
  context_.metrics.Record(kMemory, {}, static_cast<double>(memory_.used()));
  const std::scoped_lock lock(mutex_);
  for (const auto& [labels, times] : arrivals_)
    context_.metrics.Record(kIngestLag, labels, times.empty() ? 0 : SecondsSince(*times.begin()));
}

Route Receiver::LogRoute(std::string method, std::string path,
                         std::function<net::Response(Call&)> handle) const {
  const auto guarded = [handle = std::move(handle)](Call& call) {
    try {
      return handle(call);
    } catch (const lake::Overload& overload) {
      throw Overloaded(overload.what());
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kCommitUnknown) throw;
      throw HttpError({503,
                       "COMMIT_UNKNOWN",
                       "the catalog did not say whether the logs were stored",
                       "send them again, with the same Idempotency-Key",
                       {{"retry-after", "1"}}});
    }
  };
  return {std::move(method), std::move(path), guarded, NativeFailure, context_.config.server.http_body};
}

std::string Receiver::ReadLogs(Call& call, lake::Allowance::Share& share) const {
  RequireKnownEncoding(call);
  // Whatever follows the headers of such a request is no body, and would be acknowledged unread.
  if (!call.Header("content-length") && !call.Header("transfer-encoding"))
    throw HttpError({411, "USAGE", "the request does not say how long its body is", "send Content-Length"});
  const std::string length = call.Header("content-length").value_or("0");
  std::size_t declared = 0;
  std::from_chars(length.data(), length.data() + length.size(), declared);
  std::string body;
  call.ReadBody([&](std::string_view bytes) {
    // All at once where the size is known, so that requests do not each get a part and all fail.
    if (const std::size_t size = std::max(declared, body.size() + bytes.size()); size > share.size()) {
      share.Resize(size);
      body.reserve(size + ingest::Messages::kSlack);
    }
    body += bytes;
  });

  const std::size_t packed = body.size();
  const std::size_t most = context_.config.server.http_body;
  std::string text = ingest::Unpack(std::move(body), [&](std::size_t size) {
    if (size > most) {
      throw HttpError({413, "LIMIT_EXCEEDED", "decompressed, the body is longer than " + FormatSize(most),
                       "send less at once, or raise limits.http_body in tarn.yml"});
    }
    share.Resize(packed + size);
  });
  share.Resize(text.size());
  return text;
}

std::optional<std::string> IdempotencyKey(const Call& call) {
  std::optional<std::string> key = call.Header("idempotency-key");
  if (key && (key->empty() || key->size() > kLongestKey))
    throw Error(ErrorCode::kUsage, "an Idempotency-Key has from 1 to 255 bytes");
  return key;
}

void BackOff(int failures, const CancelToken& cancel) {
  for (int tenths = 1 << std::min(failures, 7); tenths > 0; --tenths) {
    cancel.ThrowIfCancelled();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

}  // namespace tarn::server
