#include "server/push/kafka_consumer.h"

#include <fmt/ranges.h>
#include <librdkafka/rdkafka.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <span>

#include "base/error.h"
#include "base/log.h"

namespace tarn::server {
namespace {

template <auto Destroy>
struct Destroyer {
  void operator()(auto* handle) const { Destroy(handle); }
};
template <typename T, auto Destroy>
using Owned = std::unique_ptr<T, Destroyer<Destroy>>;
using Configuration = Owned<rd_kafka_conf_t, rd_kafka_conf_destroy>;
using PartitionList = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;
using Failure = Owned<rd_kafka_error_t, rd_kafka_error_destroy>;
using Complaint = std::array<char, 512>;

constexpr int kMomentMs = 50;
constexpr std::chrono::seconds kLongestFarewell{3};

void DestroyAtOnce(rd_kafka_t* client) {
  rd_kafka_destroy_flags(client, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

void Check(rd_kafka_resp_err_t error) {
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) throw Error(ErrorCode::kStorage, rd_kafka_err2str(error));
}

void Check(const Failure& failure) {
  if (failure != nullptr) throw Error(ErrorCode::kStorage, rd_kafka_error_string(failure.get()));
}

void LogOfLibrary(const rd_kafka_t* /*client*/, int /*level*/, const char* facility, const char* text) {
  Log(LogLevel::kWarning, "kafka", {{"facility", facility}, {"cause", text}});
}

Configuration Configure(const lake::KafkaOptions& options) {
  Configuration configuration(rd_kafka_conf_new());
  const auto set = [&](const std::string& name, const std::string& value, bool secret = false) {
    Complaint complaint{};
    if (rd_kafka_conf_set(configuration.get(), name.c_str(), value.c_str(), complaint.data(),
                          complaint.size()) != RD_KAFKA_CONF_OK)
      throw Error(ErrorCode::kInvalidConfig,
                  "push.kafka: " + (secret ? "librdkafka refuses " + name : complaint.data()));
  };
  set("client.id", "tarn");
  set("log_level", "4");  // Warnings and worse.
  set("reconnect.backoff.ms", "500");
  for (const auto& [name, value] : options.properties) set(name, value);
  for (const auto& [name, variable] : options.secrets) {
    const char* value = std::getenv(variable.c_str());
    // The variable is not quoted, in case it is the secret itself.
    if (value == nullptr)
      throw Error(ErrorCode::kInvalidConfig,
                  "push.kafka: the environment variable for " + name + " is not set");
    set(name, value, /*secret=*/true);
  }
  set("bootstrap.servers", fmt::to_string(fmt::join(options.brokers, ",")));
  set("group.id", options.group);
  set("enable.auto.commit", "false");
  set("enable.auto.offset.store", "false");
  set("auto.offset.reset", "earliest");
  rd_kafka_conf_set_log_cb(configuration.get(), LogOfLibrary);
  // Closing serves the messages that were fetched but not read, and the library aborts if nothing takes them.
  rd_kafka_conf_set_consume_cb(configuration.get(), [](rd_kafka_message_t* /*unread*/, void* /*opaque*/) {});
  return configuration;
}

}  // namespace

struct KafkaConsumer::State {
  /// Nothing may be thrown through the library.
  void Guarded(const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception&) {
      if (!failure) failure = std::current_exception();
    }
  }

  static void Rebalance(rd_kafka_t* client, rd_kafka_resp_err_t event, rd_kafka_topic_partition_list_t* list,
                        void* opaque) {
    State& state = *static_cast<State*>(opaque);
    const bool assigning = event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
    state.Guarded([&] {
      if (state.leaving || state.failure) return;
      for (rd_kafka_topic_partition_t& entry : std::span(list->elems, static_cast<std::size_t>(list->cnt))) {
        if (assigning) {
          entry.offset =
              state.hooks.assigned({entry.topic, entry.partition}).value_or(RD_KAFKA_OFFSET_STORED);
        } else {
          state.hooks.revoked({entry.topic, entry.partition});
        }
      }
    });
    // The group waits for this, whatever became of the hooks.
    state.Guarded([&] {
      const char* protocol = rd_kafka_rebalance_protocol(client);
      if (protocol == nullptr || std::string_view(protocol) != "COOPERATIVE")
        return Check(rd_kafka_assign(client, assigning ? list : nullptr));
      Check(Failure(assigning ? rd_kafka_incremental_assign(client, list)
                              : rd_kafka_incremental_unassign(client, list)));
    });
  }

  Hooks hooks;
  std::exception_ptr failure;
  bool leaving = false;
  Owned<rd_kafka_t, DestroyAtOnce> client;
};

KafkaConsumer::KafkaConsumer(const lake::KafkaOptions& options, Hooks hooks)
    : state_(std::make_unique<State>(std::move(hooks))) {
  Configuration configuration = Configure(options);
  rd_kafka_conf_set_opaque(configuration.get(), state_.get());
  rd_kafka_conf_set_rebalance_cb(configuration.get(), State::Rebalance);
  Complaint complaint{};
  state_->client.reset(
      rd_kafka_new(RD_KAFKA_CONSUMER, configuration.get(), complaint.data(), complaint.size()));
  if (state_->client == nullptr)
    throw Error(ErrorCode::kInvalidConfig, fmt::format("push.kafka: {}", complaint.data()));
  static_cast<void>(
      configuration.release());  // NOLINT(bugprone-unused-return-value): the client owns it now.

  Check(rd_kafka_poll_set_consumer(state_->client.get()));
  const PartitionList topics(rd_kafka_topic_partition_list_new(0));
  for (const std::string& topic : options.topics)
    rd_kafka_topic_partition_list_add(topics.get(), topic.c_str(), RD_KAFKA_PARTITION_UA);
  if (rd_kafka_subscribe(state_->client.get(), topics.get()) != RD_KAFKA_RESP_ERR_NO_ERROR)
    throw Error(ErrorCode::kInvalidConfig,
                "push.kafka: a topic is given twice, or its pattern is no regular expression");
}

KafkaConsumer::~KafkaConsumer() {
  state_->leaving = true;
  // The plain way to close would wait for brokers that are gone.
  rd_kafka_t* client = state_->client.get();
  const Owned<rd_kafka_queue_t, rd_kafka_queue_destroy> queue(rd_kafka_queue_new(client));
  if (Failure(rd_kafka_consumer_close_queue(client, queue.get())) != nullptr) return;
  const auto deadline = std::chrono::steady_clock::now() + kLongestFarewell;
  while (rd_kafka_consumer_closed(client) == 0 && std::chrono::steady_clock::now() < deadline)
    rd_kafka_queue_poll_callback(queue.get(), kMomentMs);
}

void KafkaConsumer::Poll() {
  const Owned<rd_kafka_message_t, rd_kafka_message_destroy> message(
      rd_kafka_consumer_poll(state_->client.get(), kMomentMs));
  if (state_->failure) std::rethrow_exception(state_->failure);
  if (message == nullptr) return;
  if (message->err == RD_KAFKA_RESP_ERR__FATAL) {
    Complaint complaint{};
    rd_kafka_fatal_error(state_->client.get(), complaint.data(), complaint.size());
    throw Error(ErrorCode::kStorage, complaint.data());
  }
  // The library recovers from the others by itself.
  if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR)
    return LogOfLibrary(nullptr, 0, "CONSUMER", rd_kafka_message_errstr(message.get()));
  const std::int64_t millis = rd_kafka_message_timestamp(message.get(), nullptr);
  const bool timed = millis > 0 && millis <= Now() / kMicrosPerMilli;
  state_->hooks.received({{rd_kafka_topic_name(message->rkt), message->partition},
                          message->offset,
                          timed ? std::optional(millis * kMicrosPerMilli) : std::nullopt,
                          {static_cast<const char*>(message->payload), message->len}});
}

std::string KafkaConsumer::ClusterId() const {
  constexpr int kPatienceMs = 5000;
  char* given = rd_kafka_clusterid(state_->client.get(), kPatienceMs);
  if (given == nullptr) throw Error(ErrorCode::kStorage, "the brokers did not give their cluster's id");
  std::string id = given;
  rd_kafka_mem_free(state_->client.get(), given);
  return id;
}

std::optional<std::int64_t> KafkaConsumer::EndOf(const Partition& partition) const {
  std::int64_t first = -1;
  std::int64_t end = -1;
  rd_kafka_get_watermark_offsets(state_->client.get(), partition.topic.c_str(), partition.number, &first,
                                 &end);
  return end < 0 ? std::nullopt : std::optional(end);
}

void KafkaConsumer::Commit(const std::map<Partition, std::int64_t>& offsets) {
  const PartitionList list(rd_kafka_topic_partition_list_new(0));
  for (const auto& [partition, offset] : offsets)
    rd_kafka_topic_partition_list_add(list.get(), partition.topic.c_str(), partition.number)->offset = offset;
  // The library logs a failure.
  rd_kafka_commit(state_->client.get(), list.get(), /*async=*/1);
}

}  // namespace tarn::server
