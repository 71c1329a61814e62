// The first byte says what the rest is: a table's metadata, a manifest list, a manifest, or any Avro file.
#include "fuzz/fuzz.h"
#include "iceberg/avro/container.h"
#include "iceberg/manifest_list.h"
#include "iceberg/manifest_reader.h"
#include "iceberg/metadata_json.h"

namespace tarn::iceberg {
namespace {

void Try(std::string_view input) {
  if (input.starts_with('{')) {
    ToJson(ParseTableMetadata(input));
  } else if (input.starts_with('L')) {
    ParseManifestList(input.substr(1));
  } else if (input.starts_with('M')) {
    PartitionSpec spec;
    spec.fields.push_back(
        {.source_id = 1, .field_id = 1000, .name = "hour", .transform = {TransformKind::kHour}});
    ParseManifest(input.substr(1), spec, {.counted = false}, MetricsChoice::All(), [](ManifestEntry&) {});
  } else {
    const avro::ContainerReader reader(input);
    reader.ForEachRecord([&](avro::Decoder& record) { record.Skip(reader.schema()); });
  }
}

}  // namespace
}  // namespace tarn::iceberg

void tarn::fuzz::Try(std::string_view input) { iceberg::Try(input); }
