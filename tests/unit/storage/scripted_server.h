#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <deque>
#include <map>
#include <mutex>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "base/text.h"

namespace tarn::testing {

/// An HTTP server on loopback that gives prepared answers in order, and remembers what it was asked.
class ScriptedServer {
 public:
  struct Request {
    std::string line;  ///< Such as "GET /bucket/key".
    std::map<std::string, std::string> headers;
    std::string body;
  };

  ScriptedServer() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    if (bind(listener_, generic, size) != 0 || listen(listener_, 8) != 0 ||
        getsockname(listener_, generic, &size) != 0) {
      throw std::runtime_error("cannot listen on loopback");
    }
    endpoint_ = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
    thread_ = std::thread([this] {
      for (int client = 0; (client = accept(listener_, nullptr, nullptr)) >= 0; close(client)) Serve(client);
    });
  }
  ~ScriptedServer() {
    shutdown(listener_, SHUT_RDWR);
    thread_.join();
    close(listener_);
  }

  const std::string& endpoint() const { return endpoint_; }

  /// Each of `headers` ends in CRLF. Once the answers run out, the server hangs up without one.
  void Answer(int status, const std::string& body = "", const std::string& headers = "") {
    AnswerRaw("HTTP/1.1 " + std::to_string(status) + " X\r\nConnection: close\r\nContent-Length: " +
              std::to_string(body.size()) + "\r\n" + headers + "\r\n" + body);
  }
  void AnswerRaw(const std::string& bytes) {
    const std::scoped_lock lock(mutex_);
    answers_.push_back(bytes);
  }

  std::vector<Request> requests() {
    const std::scoped_lock lock(mutex_);
    return requests_;
  }
  std::vector<std::string> lines() {
    std::vector<std::string> lines;
    for (const Request& request : requests()) lines.push_back(request.line);
    return lines;
  }

 private:
  static bool Receive(int client, std::string& into) {
    std::array<char, 65536> buffer{};
    const ssize_t count = recv(client, buffer.data(), buffer.size(), 0);
    if (count > 0) into.append(buffer.data(), count);
    return count > 0;
  }

  void Serve(int client) {
    std::string bytes;
    while (bytes.find("\r\n\r\n") == std::string::npos) {
      if (!Receive(client, bytes)) return;
    }
    Request request{.body = bytes.substr(bytes.find("\r\n\r\n") + 4)};
    std::istringstream head(bytes);
    std::getline(head, request.line);
    request.line.erase(request.line.rfind(' '));
    for (std::string line; std::getline(head, line) && line != "\r";) {
      const std::size_t colon = line.find(':');
      request.headers[ToLower(line.substr(0, colon))] = line.substr(colon + 2, line.size() - colon - 3);
    }
    const std::size_t length = std::stoul("0" + request.headers["content-length"]);
    while (request.body.size() < length && Receive(client, request.body)) continue;

    const std::scoped_lock lock(mutex_);
    requests_.push_back(request);
    if (answers_.empty()) return;
    send(client, answers_.front().data(), answers_.front().size(), MSG_NOSIGNAL);
    answers_.pop_front();
  }

  int listener_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::string endpoint_;
  std::mutex mutex_;
  std::deque<std::string> answers_;
  std::vector<Request> requests_;
  std::thread thread_;
};

}  // namespace tarn::testing
