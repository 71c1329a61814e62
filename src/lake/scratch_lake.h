#pragma once

#include <filesystem>

#include "lake/lake.h"

namespace tarn::lake {

/// An empty lake with another's sources, in a temporary folder that goes with it.
class ScratchLake {
 public:
  explicit ScratchLake(const Lake& model);

  Lake& lake() { return lake_; }

 private:
  struct Folder {
    Folder();
    ~Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;

    std::filesystem::path path;
  };

  Folder folder_;
  Lake lake_;
};

}  // namespace tarn::lake
