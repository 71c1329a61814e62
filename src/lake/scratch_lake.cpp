#include "lake/scratch_lake.h"

#include "base/crypto.h"
#include "lake/state.h"

namespace tarn::lake {

namespace fs = std::filesystem;

ScratchLake::Folder::Folder() : path(fs::temp_directory_path() / ("tarn-" + NewSecret().substr(0, 32))) {
  fs::create_directory(path);
  fs::permissions(path, fs::perms::owner_all);
}

ScratchLake::Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

ScratchLake::ScratchLake(const Lake& model) : lake_(folder_.path) {
  lake_.state().config.sources = model.state().config.sources;
  lake_.state().FindOrCreate();
}

}  // namespace tarn::lake
