import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "vite";

function literal(content: string | Uint8Array): string {
  const escaped = Buffer.from(content)
    .toString("latin1")
    .replace(/[^ -~]|["?\\]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return `"${escaped}"sv`;
}

/** Writes the whole bundle as assets.cpp, which defines ConsoleAssets() of src/server/console/assets.h. */
export function embed(): Plugin {
  let folder = "";
  return {
    name: "embed",
    configResolved(config) {
      folder = config.build.outDir;
    },
    generateBundle: {
      order: "post",
      handler(_options, bundle) {
        const assets = Object.values(bundle).map(
          (file) =>
            `{${literal(file.fileName)}, ${literal(file.type === "chunk" ? file.code : file.source)}},`,
        );
        const lines = [
          '#include "server/console/assets.h"',
          "using namespace std::string_view_literals;",
          "std::span<const tarn::server::Asset> tarn::server::ConsoleAssets() {",
          "static constexpr Asset kAssets[] = {",
          ...assets.sort(),
          "};",
          "return kAssets;",
          "}\n",
        ];
        mkdirSync(folder, { recursive: true });
        writeFileSync(join(folder, "assets.cpp"), lines.join("\n"));
      },
    },
  };
}
