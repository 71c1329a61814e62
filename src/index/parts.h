#pragma once

#include <string_view>

#include "index/fields.h"

// The parts of a cell that count as its value too, for the index and for every search that it serves. Each is
// a view into the cell, and all of it if it has no such part.
namespace tarn::index {

constexpr bool HasHost(FieldKind kind) {
  return kind == FieldKind::kAddress || kind == FieldKind::kDomain || kind == FieldKind::kUser ||
         kind == FieldKind::kAny;
}

/// Of `https://user@host:8443/path`, `host:443`, `[::1]:80`, `fe80::1%eth0` and `Name <user@host>`.
constexpr std::string_view HostOf(std::string_view cell) {
  std::size_t start = 0;
  std::size_t colons = 0;
  std::size_t end = 0;
  for (; end < cell.size(); ++end) {
    const char c = cell[end];
    if (c == ':' && start == 0 && cell.substr(end).starts_with("://")) {
      end += 2;
    } else if (c == '/' || c == '?' || c == '#' || c == ']' || c == '>') {
      break;
    } else if (c != '@' && c != '[') {
      colons += c == ':' ? 1 : 0;
      continue;
    }
    start = end + 1;
    colons = 0;
  }
  const std::string_view host = cell.substr(start, end - start);
  return colons == 0 ? host : host.substr(0, colons == 1 ? host.find(':') : host.find('%'));
}

constexpr bool HasAccount(FieldKind kind) { return kind == FieldKind::kUser || kind == FieldKind::kAny; }

/// Of `DOMAIN\account`, `arn:aws:iam::1:user/account` and `Name <account>`.
constexpr std::string_view AccountOf(std::string_view cell) {
  if (cell.ends_with('>') && cell.find('<') != std::string_view::npos)
    return cell.substr(cell.rfind('<') + 1, cell.size() - cell.rfind('<') - 2);
  return cell.substr(cell.find_last_of(cell.starts_with("arn:") ? '/' : '\\') + 1);
}

}  // namespace tarn::index
