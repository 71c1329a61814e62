#pragma once

#include <string>

// An administrator may see the lake as another principal does. The two then go by one name wherever a
// principal's is taken. It has a control character, which no other name can.
namespace tarn::policy {

inline constexpr char kOnlookerMark = '\t';

inline std::string OnlookerName(const std::string& administrator, const std::string& principal) {
  return administrator + kOnlookerMark + principal;
}

/// Empty for an ordinary name.
inline std::string OnlookerOf(const std::string& name) {
  const std::size_t mark = name.find(kOnlookerMark);
  return mark == std::string::npos ? "" : name.substr(0, mark);
}

/// The principal whose rights count. Never empty, which would mean the lake's owner, unless `name` is.
inline std::string SubjectOf(const std::string& name) {
  const std::size_t start = OnlookerOf(name).size();
  return start == 0 || start + 1 == name.size() ? name : name.substr(start + 1);
}

/// Such as "mira AS raj", which is no principal's, since those are in lower case.
inline std::string AuditedName(const std::string& name) {
  return OnlookerOf(name).empty() ? name : OnlookerOf(name) + " AS " + SubjectOf(name);
}

}  // namespace tarn::policy
